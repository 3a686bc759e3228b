package project

import (
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Draft returns a first berth.toml for a person to go on with. Of the file it takes the name, the
// variable files, the tabs and what a Procfile can say of services.
func Draft(file File) string {
	var blocks []string
	add := func(lines ...string) { blocks = append(blocks, strings.Join(lines, "\n")+"\n") }
	add("# 'berth up' starts these services and lays out these tabs.")
	if file.Name != "" {
		add("name = " + quote(file.Name))
	}
	if len(file.Env.Files) > 0 {
		add("[env]", "files = "+list(file.Env.Files, quote))
	}
	for _, s := range file.Services {
		key, kind := s.Name, "port = true"
		if strings.Contains(key, ".") {
			key = quote(key)
		}
		if s.Once {
			kind = "once = true"
		}
		add("[service."+key+"]", "run = "+quote(s.Run), kind)
	}
	if len(file.Services) == 0 {
		add("# [service.web]", `# run = "npm run dev -- --port $PORT"`, "# port = true", "# ready = { port = true }")
	}
	for _, tab := range file.Tabs {
		lines := []string{"[[tab]]"}
		if tab.Name != "" {
			lines = append(lines, "name = "+quote(tab.Name))
		}
		if tab.Layout != 0 {
			lines = append(lines, "layout = "+quote(tab.Layout.String()))
		}
		add(append(lines, "panes = "+list(tab.Panes, quotePane))...)
	}
	if len(file.Env.Files) > 0 {
		add("[worktree]", "copy = "+list(file.Env.Files, quote))
	}
	return strings.Join(blocks, "\n")
}

func list[T any](items []T, write func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = write(item)
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func quotePane(p Pane) string {
	if p.Service != "" {
		return "{ service = " + quote(p.Service) + " }"
	}
	return quote(p.Line)
}

// quote uses double quotes, as the manual does, unless they would need a backslash.
func quote(text string) string {
	if quoted := strconv.Quote(text); !strings.Contains(quoted, `\`) {
		return quoted
	}
	pair, _ := toml.Marshal(map[string]string{"v": strings.ToValidUTF8(text, "\uFFFD")}) // a string cannot fail
	return strings.TrimSpace(strings.TrimPrefix(string(pair), "v = "))
}
