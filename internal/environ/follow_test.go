package environ

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATerminalOpenedFromAnotherFollowsTheProject(t *testing.T) {
	s := parallelSite(t)
	api, web, inner, active := s.venv("api/.venv"), s.venv("web/.venv"), s.venv("api/tools/.venv"), s.venv("~/active")
	s.mkdir("bare/.git")
	s.mkdir("other/.git")
	s.vars.set("VIRTUAL_ENV", active)
	for _, tc := range []struct{ env, from, to, want string }{
		{api, "api", "api/src", api},
		{api, "api/src", "api", api},
		{api, "api", "web/src", web},
		{api, "api", "api/tools", inner},
		{api, "api", "bare", ""},
		{"", "bare", "web", web},
		{"", "api", "api/src", ""}, // its venv was made after it was opened
		{active, "bare/a", "bare/b", active},
		{active, "bare", "other", ""},
	} {
		got, err := s.Follow(Env{ID: tc.env}, s.mkdir(tc.from), s.query("", s.mkdir(tc.to)))
		require.NoError(t, err)
		assert.Equal(t, tc.want, got.Env.ID, tc)
		assert.Equal(t, s.path(tc.to), got.Dir)
	}
	s.definitions = map[string]Definition{"mine": {}}
	for _, want := range []string{"mine", web} {
		got, err := s.Follow(s.resolve("mine", "").Env, s.path("api"), s.query("", "web"))
		require.NoError(t, err)
		assert.Equal(t, want, got.Env.ID)
		s.pin("mine", "api")
	}
	s.link("/gone", "broken/.venv")
	_, err := s.Follow(Env{ID: api}, s.path("api"), s.query("", "broken"))
	require.ErrorContains(t, err, "is broken")
}
