// Manual writes a release's man pages, one for each command, from the command line's own help.
//
//	go run ./scripts/manual FOLDER
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./scripts/manual FOLDER")
	}
	if err := errors.Join(os.MkdirAll(os.Args[1], 0o755), writePages(cli.Root(), os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

// writePages writes the page of a command and those of its subcommands.
func writePages(cmd *cobra.Command, folder string) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(page(cmd)))
	err = errors.Join(err, packer.Close(), os.WriteFile(filepath.Join(folder, pageName(cmd)+".1.gz"), packed.Bytes(), 0o644))
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writePages(sub, folder))
		}
	}
	return err
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// page returns a command's page in roff. It is written here because cobra's generator reads help as
// Markdown, which turns the brackets of a synopsis into a link and drops the names of flags' values.
func page(cmd *cobra.Command) string {
	var out strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&out, ".SH %s\n%s", title, body)
		}
	}
	fmt.Fprintf(&out, ".TH %s 1 \"\" berth berth\n.nh\n.ad l\n", strings.ToUpper(pageName(cmd)))
	section("NAME", roff(pageName(cmd)+" - "+cmd.Short))
	section("SYNOPSIS", roff(cmd.UseLine()))
	section("DESCRIPTION", strings.ReplaceAll(roff(cmd.Long), "\\&\n", ".PP\n"))

	var options strings.Builder
	describe := func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		options.WriteString(entry(name, usage))
	}
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	section("OPTIONS", options.String())
	section("COMMANDS", subcommands(cmd))
	if cmd.HasExample() {
		section("EXAMPLES", ".nf\n"+roff(cmd.Example)+".fi\n")
	}
	if cmd.HasParent() {
		section(`"SEE ALSO"`, roff(pageName(cmd.Parent())+"(1)"))
	} else {
		section("FILES", entry("~/.config/berth/config.toml", "The config, unless $BERTH_CONFIG or $XDG_CONFIG_HOME says otherwise.")+
			entry("~/.local/state/berth", "Tabs, scrollback, runs and jobs, unless $BERTH_STATE or $XDG_STATE_HOME says otherwise.")+
			entry("berth.toml", "A project's variables, services and tabs."))
		section(`"SEE ALSO"`, roff("The manual, which begins with docs/tour.md, in /usr/share/doc/berth or in the archive."))
	}
	return out.String()
}

// subcommands lists them in the groups that the help has.
func subcommands(cmd *cobra.Command) string {
	var out strings.Builder
	for _, group := range append([]*cobra.Group{{}}, cmd.Groups()...) {
		if group.Title != "" {
			out.WriteString(".SS\n" + roff(strings.TrimSuffix(group.Title, ":")))
		}
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() && sub.GroupID == group.ID {
				out.WriteString(entry(pageName(sub)+"(1)", sub.Short))
			}
		}
	}
	return out.String()
}

func entry(term, meaning string) string { return ".TP\n.B " + roff(term) + roff(meaning) }

var escaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`)

// roff returns lines that are shown as they are written.
func roff(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(`\&` + escaper.Replace(strings.TrimSpace(line)) + "\n")
	}
	return out.String()
}
