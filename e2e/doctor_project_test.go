package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDoctorLooksAtTheProject(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).in("shop")
	finds := func(check, status, detail string) {
		t.Helper()
		findings, _ := sb.doctor()
		assert.Equal(t, status, findings[check].Status, findings[check])
		assert.Contains(t, findings[check].Detail, detail)
	}
	sb.mkdir(".")
	const service = "[service.web]\nrun = 'exit 3'\n"
	finds("project", "ok", "needs none")
	sb.write("berth.toml", service+"after = ['bd']\n")
	finds("project", "warn", "berth.toml:3")
	sb.write("berth.toml", service)
	finds("project", "warn", "not accepted")
	assert.Equal(t, 1, sb.berth("up").code)
	finds("services", "warn", "failed: web")
	sb.write("berth.toml", service+"[env]\nvars = { A = '1' }\n")
	finds("project", "warn", "does not apply yet")
	sb.ok("trust")
	finds("project", "ok", "berth.toml")
	sb.write("berth.toml", service+"[env]\nvars = { A = '2' }\n")
	finds("project", "fail", "has changed")
}
