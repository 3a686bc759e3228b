package shell

import (
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
)

// Startup is what a new shell is told.
type Startup struct {
	// Nonce is the secret in every mark of this shell.
	Nonce      string
	Activation environ.Activation
	// Activate activates the environment before the first prompt.
	Activate bool
	Login    bool
	// Path lists folders that come first in PATH, whatever the start-up files have done to that.
	Path []string
}

// ActivationFiles are those of a private folder that hold the environment's values, which may be
// secret. The shell has read them by its first prompt. The last two are those of the first release.
func ActivationFiles() []string {
	return []string{"activation.sh", "activation.bash", "activation.zsh", "activation.fish", "start.sh", "start.fish"}
}

// Files returns the contents of the private folder of a shell on this machine. Those of bash and
// zsh also serve the shells that their start-up files commonly exec.
func (s Startup) Files(kind Kind) map[string][]byte {
	files := map[string][]byte{}
	switch kind {
	case Bash:
		s.addFiles(files, Bash, Zsh, Fish)
	case Zsh:
		s.addFiles(files, Zsh, Fish)
	default:
		s.addFiles(files, kind)
	}
	if kind == Bash || kind == Zsh {
		files["fish/vendor_conf.d/berth.fish"] = []byte(script("vendor.fish", Fish))
	}
	return files
}

func (s Startup) addFiles(files map[string][]byte, kinds ...Kind) {
	add := func(kind Kind, names ...string) {
		for _, name := range names {
			files[name] = []byte(script(name, kind))
		}
	}
	for _, kind := range kinds {
		switch kind {
		case Fish:
			add(Fish, "berth.fish", "line.fish")
		case Bash:
			add(Bash, "bashrc", "berth.bash", "ble.bash")
			add(Posix, "common.sh", "berth.sh") // for a bash that cannot take berth.bash
			files["common.builtin.sh"] = []byte(script("common.sh", Bash))
		case Zsh:
			add(Zsh, "berth.zsh")
			files["common.builtin.sh"] = []byte(script("common.sh", Zsh))
			for _, name := range []string{".zshenv", ".zprofile", ".zshrc", ".zlogin"} {
				w := newWriter(Zsh)
				w.set("__berth_file", name)
				w.WriteString(script("zshrc", Zsh))
				files["zsh/"+name] = w.unaliased()
			}
		default:
			kind = Posix
			add(Posix, "shrc", "common.sh", "berth.sh")
		}
		files["hello."+string(kind)] = s.hello(kind)
		files["activation."+string(kind)] = s.activation(kind)
	}
}

// FarFiles returns the private folder of a shell on another machine, which `sh launch FOLDER` starts
// in dir, which starts at the home folder there. vars are NAME=value entries for it to export.
func (s Startup) FarFiles(dir string, vars []string) map[string][]byte {
	files := map[string][]byte{"launch": []byte(script("launch", Posix))}
	s.addFiles(files, Posix, Bash, Zsh, Fish)
	w := newWriter(Posix)
	w.setDir("directory", dir)
	w.set("nonce", s.Nonce)
	if s.Login {
		vars = append(slices.Clone(vars), "BERTH_LOGIN=1")
	}
	w.exports(vars)
	files["far.sh"] = w.Bytes()
	return files
}

func (s Startup) activation(kind Kind) []byte {
	w := newWriter(kind)
	w.activation(s.Activation)
	if s.Activate {
		w.line(`berth_activate || __berth_mark "fail;$__berth_problem"`)
	}
	return w.unaliased()
}

// hello is the last file that a new shell reads. One that replaces another finds no activation.
func (s Startup) hello(kind Kind) []byte {
	w := newWriter(kind)
	w.set("__berth_nonce", s.Nonce)
	w.set("__berth_fixed", kind.FixedLine())
	if len(s.Path) > 0 {
		w.line(w.dialect.export("PATH", w.dialect.quote(strings.Join(s.Path, ":")+":")+`"$PATH"`))
	}
	w.line(w.dialect.hello())
	w.code(w.dialect.sourceIfThere(`"$__berth_dir/activation.` + string(kind) + `"`))
	return w.unaliased()
}

// CallersVars takes out of the variables that a shell started with what Command put there.
func CallersVars(env []string) []string {
	dir := envvar.Get(env, "BERTH_PRIVATE")
	env = slices.Clone(env)
	for _, name := range []string{"ENV", "ZDOTDIR"} {
		if !strings.HasPrefix(envvar.Get(env, name), dir+"/") || dir == "" {
			continue
		}
		if old, ok := envvar.Lookup(env, "BERTH_"+name); ok {
			env = envvar.Set(env, name, old)
		} else {
			env = envvar.Unset(env, name)
		}
	}
	if dataDirs, ours := strings.CutPrefix(envvar.Get(env, "XDG_DATA_DIRS"), dir+":"); ours {
		if env = envvar.Set(env, "XDG_DATA_DIRS", dataDirs); dataDirs == envvar.Get(env, "BERTH_DATA_DIRS") {
			env = envvar.Unset(env, "XDG_DATA_DIRS")
		}
	}
	return envvar.Unset(env, "BERTH_PRIVATE", "BERTH_ENV", "BERTH_ZDOTDIR", "BERTH_DATA_DIRS", "BERTH_LOGIN", nestedVariable)
}

// Command returns the arguments and variables that start the shell at path with the files in dir.
// The arguments begin with the program's name.
func (s Startup) Command(path, dir string, vars []string) (args, env []string) {
	kind := KindOf(path)
	args, env = []string{path}, slices.Clone(vars)
	// redirect points a variable at berth's files, and keeps the user's value for them to restore.
	redirect := func(name, value string) {
		if old, ok := envvar.Lookup(env, name); ok {
			env = envvar.Set(env, "BERTH_"+name, old)
		}
		env = envvar.Set(env, name, value)
	}
	switch kind {
	case Other:
		if s.Login {
			args = append(args, "-l")
		}
		return args, env
	case Posix, Readline:
		args = append(args, "-i")
		redirect("ENV", dir+"/shrc")
	case Fish:
		args = append(args, "-i", "-C", "builtin source $BERTH_PRIVATE/berth.fish")
	case Bash:
		args = append(args, "--rcfile", dir+"/bashrc")
		fallthrough
	case Zsh:
		args = append(args, "-i")
		redirect("ZDOTDIR", dir+"/zsh")
		dataDirs := envvar.Get(env, "XDG_DATA_DIRS")
		if dataDirs == "" {
			dataDirs = "/usr/local/share:/usr/share"
			env = envvar.Set(env, "BERTH_DATA_DIRS", dataDirs)
		}
		env = envvar.Set(env, "XDG_DATA_DIRS", dir+":"+dataDirs)
	}
	if s.Login && (kind == Zsh || kind == Fish) {
		args = append(args, "-l")
	} else if s.Login {
		env = envvar.Set(env, "BERTH_LOGIN", "1")
	}
	return args, envvar.Set(env, "BERTH_PRIVATE", dir)
}
