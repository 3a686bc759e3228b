package format

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

var values = map[string]string{
	"@name": "api", "@path": "/src/my api/", "@zero": "0", "@empty": "", "@wide": "日本語x", "@time": "1445765102",
	"@format": "#{@name}!", "@self": "#{E:@self}#{E:@self}", "@nasty": `#{@name} #[fg=red] #(id) %H $(id) '"`,
}

func expand(t *testing.T, text string, scope Scope) Result {
	f, err := Parse(text)
	require.NoError(t, err)
	scope.Value = lookUp
	return f.Expand(scope)
}

func lookUp(name string) (string, bool) {
	value, known := values[name]
	return value, known
}

var cases = [][2]string{
	{"a #{@name} b #{@missing}.", "a api b ."},
	{"## #, #} #z #1 100% #", "# , } #z #1 100% #"},
	{"#{?@name,yes,no} #{?@zero,yes,no} #{?@empty,yes,no} #{?@missing,yes,no}", "yes no no no"},
	{"#{?@zero,a,@empty,b,@name,c,d} #{?@zero,a}.", "c ."},
	{"#{?#{==:#{@name},api},#[fg=red#,bold]x#,y,no}", "#[fg=red,bold]x,y"},
	{"#{==:a,a}#{!=:a,a}#{<:a,b}#{>:a,b}#{<=:b,b}#{>=:a,b}", "101010"},
	{"#{||:0,,x}#{&&:1,1,0}#{!:0}#{!!:text}", "1011"},
	{"#{m:*/my*,#{@path}}#{m:a?[!x],api}#{m/ri:^A,api}#{m:A*,api}", "1110"},
	{"#{=2:@name} #{=-2:@name} #{=/2/...:@name} #{=/-2/<:@name} #{=/9/...:@name}", "ap pi ap... <pi api"},
	{"#{=3:@wide}|#{=-3:@wide}|#{w:@wide}|#{n:@wide}", "日|語x|7|10"},
	{"#{p5:@name}|#{p-5:@name}|#{p2:@name}", "api  |  api|api"},
	{"#{b:@path}|#{d:@path}|#{q:@path}|#{=4;b:@path}", `my api|/src|/src/my\ api/|my a`},
	{`#{s/a(.)/\1$/:@name} #{s|/|-|:@path} #{s/P//i:@name}`, "p$i -src-my api- ai"},
	{"#{e|+:2,3} #{e|*|f|4:5.5,3} #{e|m:7,3} #{e|/:7,2} #{e|<:10,9} #{e|+:x,1}.", "5 16.5000 1 3 0 ."},
	{"#{l:#{?a,b,c}} #{R:ab,3} #{a:98}", "#{?a,b,c} ababab b"},
	{"#{@format} #{E:@format} #{q/h:@format}", "#{@name}! api! ##{@name}!"},
	{"#{t/f/%Y#:%m:@time} #{=3:#{@name}#{@name}}", "2015:10 api"},
}

func TestExpand(t *testing.T) {
	for _, c := range cases {
		assert.Equal(t, c[1], expand(t, c[0], Scope{}).String(), c[0])
	}
}

func TestTmuxGivesTheSame(t *testing.T) {
	tmux := testenv.Tmux(t)
	start := []string{"-u", "-S", filepath.Join(t.TempDir(), "s"), "-f", "/dev/null", "new-session", "-d", "cat"}
	for name, value := range values {
		start = append(start, ";", "set", "-g", name, value)
	}
	require.NoError(t, exec.Command(tmux, start...).Run())
	t.Cleanup(func() { assert.NoError(t, exec.Command(tmux, append(start[:3:3], "kill-server")...).Run()) })
	for _, c := range cases {
		got, err := exec.Command(tmux, append(start[:3:3], "list-panes", "-F", c[0])...).Output()
		require.NoError(t, err)
		assert.Equal(t, c[1]+"\n", string(got), c[0])
	}
}

func TestAValueStaysText(t *testing.T) {
	scope := Scope{Now: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), Output: func(Command) string { return "#[bold]%H" }}
	want := Result{{Text: "bold", IsStyle: true}, {Text: "03:04 "}, {Text: values["@nasty"]}, {Text: "#[bold]%H"}}
	assert.Equal(t, want, expand(t, "#[bold]%H:%M #{?@name,#{@nasty},}#(date)", scope))
}

func TestAValueIsOneWordOfACommand(t *testing.T) {
	f, err := Parse(`printf '%s\n' #{@nasty} "a #{@nasty}" 'b #{@nasty}' #{q:@nasty} \'#{@empty} '#z'`)
	require.NoError(t, err)
	argv := f.Command(Scope{Value: lookUp, Now: time.Now()}).Argv()
	got, err := exec.Command(argv[0], argv[1:]...).Output()
	require.NoError(t, err)
	nasty := values["@nasty"]
	assert.Equal(t, strings.Join([]string{nasty, "a " + nasty, "b " + nasty, nasty, "'", "#z", ""}, "\n"), string(got))
}

func TestAValueReachesEveryPartOfACommand(t *testing.T) {
	nasty := values["@nasty"]
	for line, want := range map[string]string{
		`f() { printf %s #{@nasty}; }; f other`:             nasty,
		`printf %s $## ; set -- x; printf %s #{@nasty}`:     "0" + nasty,
		`printf %s "$(printf %s #{@nasty})"`:                nasty,
		`printf %s "$( (printf %s '#{@nasty}') )#{@nasty}"`: nasty + nasty,
		"printf %s \"`printf %s '#{@nasty}'`\"":             nasty,
		`printf %s $((#{e|+:1,2} + 1))`:                     "4",
	} {
		f, err := Parse(line)
		require.NoError(t, err)
		argv := f.Command(Scope{Value: lookUp}).Argv()
		got, err := exec.Command(argv[0], argv[1:]...).Output()
		require.NoError(t, err, line)
		assert.Equal(t, want, string(got), line)
	}
}

func TestLoops(t *testing.T) {
	item := func(name string, current bool) Item {
		return Item{Name: name, Current: current, Scope: Scope{Value: func(string) (string, bool) { return name, true }}}
	}
	scope := Scope{Each: func(byte) []Item { return []Item{item("b", false), item("a", true), item("c", false)} }}
	assert.Equal(t, "b [a] c |c,b,a|10", expand(t, "#{W:#{x} ,[#{x}] }|#{S/nr:#{x}#{?loop_last_flag,,#,}}|#{N:a}#{N/s:z}", scope).String())
}

func TestFaultsAreNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"a #{b": `"#{b" is never closed`, "a #(b (c)": "never closed", "a #[b": "never closed",
		"a " + strings.Repeat("#{?b,", 100) + strings.Repeat("}", 100): "nests more than 64",
	} {
		f, err := Parse(text)
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, "a ", f.Expand(Scope{Value: lookUp}).String())
	}
}

func TestExpansionIsBounded(t *testing.T) {
	assert.Empty(t, expand(t, "#{E:@self}", Scope{}))
	assert.Empty(t, expand(t, "#{R:#{R:#{R:a,9999},9999},9999}", Scope{}))
}

func TestWhatAFormatUses(t *testing.T) {
	f, err := Parse("#[bold]#{?a,#{=3:b},#[fg=#{c}]}#(date +%S #{d})")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "c", "d"}, f.Names())
	assert.Equal(t, []string{"bold"}, f.Styles())
	assert.Zero(t, f.ClockStep())
	for text, step := range map[string]time.Duration{"%H:%M": time.Minute, "%a": time.Minute, "%Y": time.Minute, "%M #{?a,%T,}": time.Second, "100%%": 0} {
		f, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, step, f.ClockStep(), text)
	}
}

func FuzzFormat(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, _ := Parse(text)
		scope := Scope{Value: lookUp, Now: time.Unix(1, 0)}
		assert.LessOrEqual(t, len(parsed.Expand(scope).String()), 2*MaxBytes)
		parsed.Command(scope)
		escaped, err := Parse(strings.ReplaceAll(text, "#", "##"))
		require.NoError(t, err)
		assert.Equal(t, text, escaped.Expand(Scope{Value: lookUp}).String())
	})
}
