package project

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"berth/internal/environ"
	"berth/internal/layout"
)

// maxMistakes bounds the work on a file that is something else altogether.
const maxMistakes = 50

// A checker makes a File of a document, and notes what is wrong with it.
type checker struct {
	doc      document
	at       places
	mistakes []mistake
}

func parse(text string) (File, []mistake) {
	c := checker{at: placesIn(text)}
	var whole bool
	if c.doc, c.mistakes, whole = decode(text, c.at); !whole {
		return File{}, c.mistakes
	}
	file := File{Name: c.doc.Name, Env: c.doc.Env, Worktree: c.doc.Worktree}
	if strings.ContainsFunc(file.Name, unicode.IsControl) {
		c.note([]string{"name"}, "a name cannot hold a control character")
	}
	c.checkEnv()
	file.Services = c.services()
	c.checkWorktree()
	panes := 0
	for i, table := range c.doc.Tab {
		if panes += max(len(table.Panes), 1); panes > maxPanes {
			c.note([]string{"tab", strconv.Itoa(i + 1)}, "the tabs have more than %d panes, which is the limit", maxPanes)
			break
		}
		file.Tabs = append(file.Tabs, c.tab([]string{"tab", strconv.Itoa(i + 1)}, table))
	}
	slices.SortStableFunc(c.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	return file, c.mistakes
}

// note adds a mistake about a key.
func (c *checker) note(key []string, format string, args ...any) {
	if len(c.mistakes) < maxMistakes {
		c.mistakes = append(c.mistakes, mistake{c.at.lineOf(key...), strings.Join(key, ".") + ": " + fmt.Sprintf(format, args...)})
	}
}

func within(key []string, parts ...string) []string { return slices.Concat(key, parts) }

func (c *checker) checkEnv() {
	const name = "project"
	if err := c.doc.Env.Validate(name); err != nil {
		field, cause, _ := strings.Cut(err.Error(), ": ")
		c.note(strings.Split(strings.Replace(field, "."+name, "", 1), "."), "%s", cause)
	}
	env := c.doc.Env
	for field, given := range map[string]bool{"ssh": env.SSH != "", "wrapper": env.Wrapper != nil} {
		if given {
			c.note([]string{"env", field}, "a project's environment cannot lead to another machine: name one in your config, and give it as a service's env")
		}
	}
}

func (c *checker) checkWorktree() {
	for _, pattern := range c.doc.Worktree.Copy {
		if _, err := path.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) || path.Clean(pattern) == "." {
			c.note([]string{"worktree", "copy"}, "%q is not a path or a pattern within the project", pattern)
		}
	}
	if strings.Contains(c.doc.Worktree.Setup, "\x00") {
		c.note([]string{"worktree", "setup"}, "a line cannot hold a NUL")
	}
}

func (c *checker) services() (services []Service) {
	if len(c.doc.Service) > MaxServices {
		c.note([]string{"service"}, "there are %d, and the limit is %d", len(c.doc.Service), MaxServices)
		return nil
	}
	names := slices.Sorted(maps.Keys(c.doc.Service))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(c.at.lineOf("service", a), c.at.lineOf("service", b)) })
	ports := map[string]string{} // by variable, whose port it is
	for _, name := range names {
		s := c.service(name)
		if services = append(services, s); s.Port == (Port{}) {
			continue
		}
		if other, taken := ports[PortVariable(name)]; taken {
			c.note([]string{"service", name}, "its port and that of %s would both be $%s", other, PortVariable(name))
		}
		ports[PortVariable(name)] = name
	}
	finished := map[string]bool{}
	for _, s := range services {
		c.checkAddress(s, ports)
		c.checkOrder([]string{s.Name}, finished)
	}
	return services
}

func (c *checker) service(name string) Service {
	table, key := c.doc.Service[name], []string{"service", name}
	s := Service{
		Name: name, Run: table.Run, Cwd: table.Cwd, Env: table.Env, After: table.After, Once: table.Once,
		Port: c.port(within(key, "port"), table.Port), Restart: Restart(table.Restart),
	}
	if !ValidServiceName(name) {
		c.note(key, "a service's name has letters, digits, _, - and . and starts with none of the last two")
	}
	if strings.TrimSpace(s.Run) == "" {
		c.note(key, `it needs a line to run, as in run = "npm run dev"`)
	}
	if strings.Contains(s.Run+s.Cwd+s.Env+table.Ready.Run, "\x00") {
		c.note(key, "a line or a path cannot hold a NUL")
	}
	switch table.Restart {
	case "no":
		s.Restart = RestartNo
	case "", string(RestartOnFailure), string(RestartAlways):
	default:
		c.note(within(key, "restart"), `%q is not "no", "on-failure" or "always"`, table.Restart)
	}
	if s.Once && s.Restart == RestartAlways {
		c.note(within(key, "restart"), `a service with once cannot have "always"`)
	}
	s.Vars = c.vars(within(key, "vars"), table.Vars)
	s.Ready = c.probe(within(key, "ready"), table.Ready, s)
	return s
}

// ValidServiceName reports whether a name can stand in a command line and in a variable's name.
func ValidServiceName(name string) bool {
	return name != "" && !strings.ContainsAny(name[:1], "-.") && environ.ValidName(PortVariable(name))
}

func (c *checker) vars(key []string, table map[string]any) (vars map[string]string) {
	vars = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		switch value := table[name].(type) {
		case string, int64, bool:
			vars[name] = fmt.Sprint(value)
		default:
			c.note(within(key, name), "it takes a string in quotes")
		}
		if !environ.ValidName(name) || strings.Contains(vars[name], "\x00") {
			c.note(within(key, name), "a variable has a name of letters, digits and underscores, and a value without a NUL")
		}
	}
	return vars
}

func (c *checker) port(key []string, value any) Port {
	switch value := value.(type) {
	case nil:
		return Port{}
	case bool:
		return Port{Picked: value}
	case int64:
		if value >= 1 && value <= maxPort {
			return Port{Number: int(value)}
		}
	}
	c.note(key, "it takes true, or a number from 1 to %d", maxPort)
	return Port{}
}

func (c *checker) probe(key []string, table probeTable, s Service) Probe {
	p := Probe{Port: c.port(within(key, "port"), table.Port), Log: table.Log, HTTP: table.HTTP, Run: table.Run}
	ways := len(slices.DeleteFunc([]bool{p.Port != Port{}, p.Log != "", p.HTTP != "", p.Run != ""}, func(given bool) bool { return !given }))
	switch {
	case ways > 1:
		c.note(key, "give only one of port, log, http and run")
	case ways == 1 && s.Once:
		c.note(key, "a service with once is ready when it has exited with 0, and takes only a timeout here")
	case p.Port.Picked && s.Port == Port{}:
		c.note(within(key, "port"), "the service has no port: give it port = true, or write a number here")
	}
	if _, err := regexp.Compile(p.Log); err != nil {
		c.note(within(key, "log"), "%v", err)
	}
	if table.Timeout != nil {
		text := fmt.Sprint(table.Timeout)
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if p.Timeout, _ = time.ParseDuration(text); p.Timeout <= 0 {
			c.note(within(key, "timeout"), `it takes a length of time, such as "90s" or "5m"`)
		}
	}
	return p
}

func (c *checker) checkAddress(s Service, ports map[string]string) {
	if s.Ready.HTTP == "" {
		return
	}
	key := []string{"service", s.Name, "ready", "http"}
	address, err := url.Parse(os.Expand(s.Ready.HTTP, func(name string) string {
		if _, known := ports[name]; !known && strings.HasSuffix(name, "PORT") && (name != "PORT" || s.Port == Port{}) {
			c.note(key, "there is no $%s: give that service port = true", name)
		}
		return "1"
	}))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		c.note(key, `%q is not an address such as "http://127.0.0.1:$PORT/health"`, s.Ready.HTTP)
	}
}

// checkOrder follows after from the last service of a path.
func (c *checker) checkOrder(path []string, finished map[string]bool) {
	name := path[len(path)-1]
	if finished[name] {
		return
	}
	key := []string{"service", name, "after"}
	for _, before := range c.doc.Service[name].After {
		if _, exists := c.doc.Service[before]; !exists {
			c.note(key, "there is no service %s", before)
		} else if i := slices.Index(path, before); i >= 0 {
			c.note(key, "this closes a cycle: %s", strings.Join(within(path[i:], before), " after "))
		} else {
			c.checkOrder(within(path, before), finished)
		}
	}
	finished[name] = true
}

func (c *checker) tab(key []string, table tabTable) Tab {
	tab := Tab{Name: table.Name, Layout: layout.ParsePreset(table.Layout)}
	if strings.ContainsFunc(tab.Name, unicode.IsControl) {
		c.note(within(key, "name"), "a name cannot hold a control character")
	}
	if table.Layout != "" && tab.Layout == 0 {
		c.note(within(key, "layout"), "%q is not one of %s", table.Layout, strings.Join(layout.PresetNames(), ", "))
	}
	for _, value := range table.Panes {
		line, isLine := value.(string)
		fields, _ := value.(map[string]any)
		service, isService := fields["service"].(string)
		switch _, exists := c.doc.Service[service]; {
		case !isLine && (!isService || len(fields) > 1) || strings.Contains(line, "\x00"):
			c.note(within(key, "panes"), `a pane is a line to run, "" for a shell, or { service = "NAME" }`)
		case isService && !exists:
			c.note(within(key, "panes"), "there is no service %s", service)
		}
		tab.Panes = append(tab.Panes, Pane{Line: line, Service: service})
	}
	return tab
}
