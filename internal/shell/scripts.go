package shell

import (
	"embed"
	"strings"
)

//go:embed scripts
var scripts embed.FS

// script returns one of the embedded files as a shell of that kind is to read it. <ESC> and <BEL>
// stand for those bytes, which a POSIX sh could make only by starting a subshell.
func script(name string, kind Kind) string {
	data, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err) // the names are this package's own
	}
	code := strings.ReplaceAll(string(data), "<ESC>", "\x1b")
	return kind.spellOut(strings.ReplaceAll(code, "<BEL>", "\a"))
}

// builtins are the commands that the scripts may write with a backslash, between spaces.
const builtins = " . : [ alias bind bindkey break cd command compgen declare emulate eval exec exit export false fc history jobs kill " +
	"local print printf read return set setopt shift shopt source trap true type typeset ulimit umask unalias unfunction unset " +
	"unsetopt zle zmodload "

// spellOut rewrites berth's own code, never a user's text. In the scripts, a backslash before a
// command's name asks for the shell's own command. That alone only gets past an alias, so the word
// that also gets past a function is put before it.
func (k Kind) spellOut(code string) string {
	if k == Fish {
		return code
	}
	own := `\command `
	if k == Bash || k == Zsh {
		own = `\builtin `
	}
	var b strings.Builder
	b.Grow(len(code) + strings.Count(code, `\`)*len(own))
	for {
		before, after, found := strings.Cut(code, `\`)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		if end := strings.IndexAny(after, " ;\n"); end > 0 && listed(builtins, after[:end]) {
			b.WriteString(own)
		} else {
			b.WriteByte('\\')
		}
		code = after
	}
}
