package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/textfile"
	"berth/keymap"
)

const sample = `# café
prefix = "ctrl+a"
mouse = false
bar_position = "bottom"
scrollback = 50_000
scrollback_bytes = "1.5 MiB"
idle_timeout = "1h30m"
start_timeout = 5

[keys]
v = "split-right"
V = "split-down"
"&" = "none"
"." = { run = "make test" }

[keys.root]
"alt+left" = "focus-left"

[keys.copy]
"ctrl+k" = "previous-prompt"

[env.Dev]
base = ".venv"
files = ".env"
path = ["bin", "tools"]
setup = """
one
two"""

[env.Dev.vars]
Name = "é"
PORT = 8080
`

func mustParse(t *testing.T, text string) Config {
	t.Helper()
	config, mistakes := parse(textfile.Decode([]byte(text)))
	require.Empty(t, mistakes)
	return config
}

func TestReadsEveryKindOfSetting(t *testing.T) {
	c := mustParse(t, sample)
	assert.Equal(t, "ctrl+a", c.Keymap.Prefix().String())
	assert.False(t, c.Mouse)
	assert.True(t, c.History)
	assert.Equal(t, BarBottom, c.BarPosition)
	assert.Equal(t, 50000, c.Scrollback)
	assert.Equal(t, 3<<19, c.ScrollbackBytes)
	assert.Equal(t, 90*time.Minute, c.IdleTimeout)
	assert.Equal(t, 5*time.Second, c.StartTimeout)

	bound := func(table keymap.Table, code rune, mod keymap.Mod) keymap.Binding {
		binding, _ := c.Keymap.Lookup(table, keymap.NewKey(code, mod))
		return binding
	}
	assert.Equal(t, keymap.SplitRight, bound(keymap.Prefixed, 'v', 0).Action)
	assert.Equal(t, keymap.SplitDown, bound(keymap.Prefixed, 'V', 0).Action)
	assert.Zero(t, bound(keymap.Prefixed, '&', 0))
	assert.Equal(t, "make test", bound(keymap.Prefixed, '.', 0).Command)
	assert.Equal(t, keymap.FocusLeft, bound(keymap.Direct, keymap.Left, keymap.Alt).Action)
	assert.Equal(t, keymap.CopyPreviousPrompt, c.CopyMap(nil).Lookup(keymap.NewKey('k', keymap.Ctrl)))

	assert.Equal(t, map[string]environ.Definition{"Dev": {
		Base: ".venv", Files: []string{".env"}, Path: []string{"bin", "tools"}, Setup: "one\ntwo",
		Vars: map[string]string{"Name": "é", "PORT": "8080"},
	}}, c.Envs)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	for name, text := range map[string]string{
		"CRLF":              crlf,
		"CR":                strings.ReplaceAll(sample, "\n", "\r"),
		"BOM":               "\uFEFF" + crlf,
		"UTF-16LE":          wide(binary.LittleEndian, "\uFEFF"+crlf),
		"UTF-16BE":          wide(binary.BigEndian, "\uFEFF"+crlf),
		"UTF-16, no BOM":    wide(binary.LittleEndian, sample),
		"Latin-1 comment":   strings.Replace(sample, "café", "caf\xe9", 1),
		"no final newline":  strings.TrimSpace(sample),
		"no-break spaces":   strings.ReplaceAll(sample, " = ", "\u00a0=\u00a0"),
		"DOS end of file":   crlf + "\x1a",
		"other letter case": strings.NewReplacer("mouse = false", "Mouse = False", "bar_position", "BAR-POSITION", "bottom", "Bottom", "[keys", "[Keys", "root", "Root", "[env", "[ENV", "base", "Base", "split-right", "SplitRight", "run =", "Run =", "1h30m", "1H 30M").Replace(sample),
		"on and off":        strings.Replace(sample, "false", `"off"`, 1),
		"dotted keys":       strings.Replace(sample, `"." = { run = "make test" }`, `".".run = "make test"`, 1),
		"a binding's table": strings.Replace(sample, `"." = { run = "make test" }`, "[keys.\".\"]\nrun = \"make test\"", 1),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, mustParse(t, sample), mustParse(t, text)) })
	}
}

func TestEachWayOfWritingAValue(t *testing.T) {
	for text, same := range map[string]string{
		"pictures = false":             "pictures = 'off'",
		"activation = 'no'":            "activation = 'off'",
		"sidebar = true":               "sidebar = 'on'",
		"true_color = 0":               "true_color = 'off'",
		"idle_timeout = 3_600":         "idle_timeout = '1h'",
		"scrollback_bytes = 1_048_576": "scrollback_bytes = '1MB'",
	} {
		assert.Equal(t, mustParse(t, same), mustParse(t, text), text)
		assert.NotEqual(t, defaultConfig(), mustParse(t, text), text)
	}
	assert.ErrorContains(t, Mistake("pictures = true"), `unknown value "true"`)
}

func TestKeysAsPeopleWriteThem(t *testing.T) {
	want := mustParse(t, "prefix = 'ctrl+a'\nkeys.'ctrl+a' = 'last-tab'")
	for _, key := range []string{"C-a", "Ctrl-A", "^A", "CTRL+A", "<C-a>"} {
		assert.Equal(t, want, mustParse(t, fmt.Sprintf("prefix = %q\n[keys]\n%[1]q = 'last-tab'", key)), key)
	}
}

func TestMistakesNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nmose = true":                             `3: unknown option "mose"; the nearest is "mouse"`,
		"\r\n\r\nscrolback = 1\r\n":                   `3: unknown option "scrolback"; the nearest is "scrollback"`,
		"default_shell = 'zsh'":                       `1: unknown option "default_shell"; the nearest is "shell"`,
		"theme = 'drak'":                              `1: theme: unknown value "drak"; the nearest is "dark" (it takes auto, dark or light)`,
		"mouse = 'maybe'":                             `1: mouse: "maybe" is neither true nor false`,
		"mouse = [true]":                              `1: mouse takes one value: true or false`,
		"scrollback = -1":                             `1: scrollback: -1 is out of range (it takes 0 to 10000000)`,
		"scrollback = 1.5":                            `1: scrollback: "1.5" is not a whole number`,
		"escape_time = 25":                            `1: escape_time: a bare 25 means seconds, which is out of range; for milliseconds write "25ms"`,
		"hint_delay = 300":                            `1: hint_delay: a bare 300 means seconds, which is out of range; for milliseconds write "300ms"`,
		"escape_time = '3s'":                          `1: escape_time: 3s is out of range (it takes 0s to 2s)`,
		"history-limit = 5000":                        `1: "history-limit" is tmux's name; the option here is "scrollback"`,
		"prefix = 'C-m'":                              `1: prefix: terminals send ctrl+m as enter; choose another key`,
		"[keys]\nv = 'split-window -h -c /'":          `2: "split-window -h -c /" is tmux's command; the action here is "split-right"`,
		"status = 'off'":                              `1: "status" is tmux's name; the option here is "bar"`,
		"colourful = true":                            `1: unknown option "colourful"`,
		"[keys]\nr = 'source-file ~/.tmux.conf'":      `2: "source-file ~/.tmux.conf" is tmux's command; here the config applies as soon as it is saved`,
		"[keys]\nx = 'kill-pane'":                     `2: "kill-pane" is tmux's command; the action here is "close-pane"`,
		"[keys]\nt = 'make test'":                     `2: unknown action "make test"; for a shell command write { run = "make test" }`,
		"bind = even-out":                             `1: this value needs quotes: "even-out"`,
		"mouse on":                                    `1: a setting reads name = value, and a comment starts with #`,
		"idle_timeout = 'soon'":                       `1: idle_timeout: "soon" is not a duration such as 90s, 5m, 1h30m or 2d`,
		"mouse = true\nMOUSE = false":                 `2: mouse is already set on line 1`,
		"prefix = 'crtl+a'":                           `1: prefix: unknown key "crtl+a"; the nearest is "ctrl+a"`,
		"prefix = C-a # tmux":                         `1: this value needs quotes: "C-a"`,
		"theme = “dark”":                              `1: curly quotes are not TOML; write straight ones: "`,
		"mouse = true\nset -g mouse on":               `2: this is tmux's syntax; here a setting reads name = value, as 'berth config' shows`,
		"shell = \"caf\xe9\"":                         `1: this line is not UTF-8; save the file as UTF-8`,
		"[key]\na = 'zoom'\nb = 'zoom'":               `1: unknown option "key"; the nearest is "keys"`,
		"[keys]\nctrl+a = 'zoom'":                     `2: this name needs quotes: "ctrl+a"`,
		"[keys]\nv = 'split-rigth'":                   `2: unknown action "split-rigth"; the nearest is "split-right"`,
		"[keys]\n'alt+lfet' = 'zoom'":                 `2: unknown key "alt+lfet"; the nearest is "alt+left"`,
		"[keys]\nC-a = 'zoom'\n'^A' = 'help'":         `3: "ctrl+a" in [keys] is already set on line 2`,
		"[keys]\nt = { rnu = 'make' }":                `2: unknown field "rnu"; the nearest is "run"`,
		"[keys]\nt = { run = '' }":                    `2: run takes one line for the shell`,
		"[keys]\nv = ''":                              `2: the action is empty; to take a key away, write "none"`,
		"[keys]\nt = []":                              `2: a key takes an action's name, a list of them, "none", or a table such as { run = "a command" }`,
		"[keys]\nt = ['zoom', 'zom']":                 `2: unknown action "zom"; the nearest is "zoom"`,
		"[keys]\nt = ['zoom', 'none']":                `2: "none" takes a key away, and cannot stand in a list`,
		"[keys]\nt = { if = 'vim' }":                  `2: a key's table takes one of do, run and shell, and may have if or unless`,
		"[keys]\nt = { do = 'zoom', shell = 'x' }":    `2: a key's table takes one of do, run and shell, and may have if or unless`,
		"[keys]\nt = { do = 'zoom', if = 'a)(b' }":    "2: if: error parsing regexp: unexpected ): `a)(b`",
		"[keys]\nt = { do = 'zoom', unles = 'x' }":    `2: unknown field "unles"; the nearest is "unless"`,
		"[hooks]\nrun_finishd = 'x'":                  `2: unknown event "run_finishd"; the nearest is "run_finished"`,
		"[hooks]\nbell = ['x', ' ']":                  `2: the hook bell takes a line for sh, or a list of them`,
		"[hooks]\nbell = 'x'\nBell = 'y'":             `3: the hook bell is already set on line 2`,
		"[keys]\nmouse = false":                       `2: the option mouse belongs above the first [table]`,
		"[keys.rot]\nf1 = 'zoom'":                     `1: unknown table "keys.rot"; the nearest is "keys.root"`,
		"[keys.root]\nC-b = 'zoom'":                   `2: "ctrl+b" is the prefix; choose another key`,
		"[keys.copy]\ny = 'cpy'":                      `2: unknown action "cpy"; the nearest is "copy"`,
		"[[env]]":                                     `1: a table's name takes single brackets, as in [keys]`,
		"[env]\nssh = 'host'":                         `2: an environment is a table with a name, as in [env.dev], and "ssh" goes inside one`,
		"[env.a]\nshh = 'host'":                       `2: unknown field "shh"; the nearest is "ssh"`,
		"[env.a]\nvars = ['A=1']":                     `2: env.a.vars takes names and strings, as in { NAME = "value" }`,
		"[env.a]\nbase = 'x'\nssh_args = ['-v']":      `3: env.a.ssh_args: needs ssh`,
		"[env.a.vars]\nA = '1'\n'B C' = '2'\nD = '3'": `3: env.a.vars: "B C" is not a variable's name`,
	} {
		_, mistakes := parse(textfile.Decode([]byte(text)))
		if assert.Len(t, mistakes, 1, text) {
			assert.EqualError(t, mistakes[0].in("c.toml"), "c.toml:"+want)
		}
	}
}

func TestSyntaxErrorsNameTheirLine(t *testing.T) {
	for _, broken := range []string{`shell = "zsh`, "[keys", "shell =", "shell = 'a' 'b'", "x = [1,"} {
		for _, end := range []string{"", "\n"} {
			_, mistakes := parse("# one\nmouse = true\n" + broken + end)
			require.Len(t, mistakes, 1)
			assert.ErrorContains(t, mistakes[0].in("c.toml"), "c.toml:3: this is not TOML: ")
		}
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "config.toml")
	for _, absent := range []string{path, os.DevNull} {
		config, err := Load(absent)
		require.NoError(t, err)
		assert.Equal(t, defaultConfig(), config)
	}

	write(t, path, "mose = 1\nsave_contents = false\n[env.far]\nshh = 'host'\n[env.near]\nbase = 'none'\n")
	config, err := Load(path)
	assert.True(t, fault.Is(err, fault.BadConfig))
	assert.EqualError(t, err, path+`:1: unknown option "mose"; the nearest is "mouse" (and 1 more)`)
	assert.Len(t, Check(path), 2)
	assert.False(t, config.SaveContents, "the lines that are right apply")
	assert.Equal(t, map[string]environ.Definition{"near": {Base: "none"}}, config.Envs, "half an environment does not")

	fifo := filepath.Join(dir, "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	write(t, path, strings.Repeat("#", textfile.MaxBytes+1))
	for bad, cause := range map[string]string{dir: "not a regular file", fifo: "not a regular file", path: "larger than 1 MB"} {
		_, err := Load(bad)
		assert.EqualError(t, err, "cannot read the config "+bad+": "+cause)
	}
}

func TestShellMayStartAtHome(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	assert.Equal(t, "/home/me/bin/fish", mustParse(t, "shell = '~/bin/fish'").Shell)
}

func TestCopyKeysFollowTheEditor(t *testing.T) {
	auto, vi := defaultConfig(), mustParse(t, "copy_keys = 'vi'")
	assert.Equal(t, keymap.ViCopy(), auto.CopyMap(nil))
	assert.Equal(t, keymap.EmacsCopy(), auto.CopyMap([]string{"VISUAL=", "EDITOR=/usr/bin/emacsclient -t"}))
	assert.Equal(t, keymap.ViCopy(), auto.CopyMap([]string{"EDITOR=emacs", "VISUAL=nvim"}))
	assert.Equal(t, keymap.ViCopy(), vi.CopyMap([]string{"EDITOR=emacs"}))
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "1h30m": 90 * time.Minute, "2d": 48 * time.Hour, "1d12h": 36 * time.Hour,
		"0": 0, "7": 7 * time.Second, "0.25": 250 * time.Millisecond, "1.1s": 1100 * time.Millisecond,
		"50ms": 50 * time.Millisecond, "5 Min": 5 * time.Minute,
	} {
		got, err := ParseDuration(text)
		assert.NoError(t, err)
		assert.Equal(t, want, got, text)
		again, err := ParseDuration(FormatDuration(got))
		assert.NoError(t, err)
		assert.Equal(t, want, again, text)
	}
	for _, text := range []string{"", "s", "-1s", "1h30", "1 2", "1,5s", "1e3", "NaN", "1.2.3s", "999999d"} {
		_, err := ParseDuration(text)
		assert.ErrorContains(t, err, fmt.Sprintf("%q", text))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, "keys = { a = { run = 'x' }, root.b = 1 }", "[env.a]\nvars.''=1\nx=[", "\xff\xfea\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, mistakes := parse(textfile.Decode(data))
		for _, mistake := range mistakes {
			assert.Regexp(t, `^c\.toml:[1-9]\d*: [^\x00-\x1f]+$`, mistake.in("c.toml").Error())
		}
	})
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestTheShellAndEnvsAloneReadAsInTheWholeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	write(t, path, "# caf\xe9\r\nprefix = 'ctrl+a'\r\nShell = '/bin/zsh'\r\n[keys]\r\nshell = 'zoom'\r\n[ENV.tools]\r\npath = ['/opt/bin']\r\n"+
		"[env.tools.vars]\r\nA = 'b'\r\n[colors]\r\naccent = 'red'\r\n")
	whole, _ := Load(path)
	require.Len(t, whole.Envs, 1)
	shell, envs := LoadShellAndEnvs(path)
	assert.Equal(t, "/bin/zsh", shell)
	assert.Equal(t, whole.Envs, envs)

	shell, envs = LoadShellAndEnvs(path + ".missing")
	assert.Equal(t, defaultConfig().Shell, shell)
	assert.Empty(t, envs)
}
