package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/proto"
	"berth/internal/record"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

// section returns the manual from a heading up to the next one.
func section(t *testing.T, heading string) string {
	_, rest, found := strings.Cut(readDoc(t, "commands.md"), "# "+heading+"\n")
	require.True(t, found, heading)
	text, _, _ := strings.Cut(rest, "\n#")
	return text
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// firstColumn returns the quoted words in the first column of a section's tables.
func firstColumn(t *testing.T, heading string) []string {
	return matches("`([^`]+)`", strings.Join(matches(`(?m)^\| (\x60[^|]*)\|`, section(t, heading)), " "))
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if cmd.Hidden {
		return
	}
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestEveryCommandHasHelpAndAnExampleThatParses(t *testing.T) {
	eachCommand(Root(), func(cmd *cobra.Command) {
		assert.NotEmpty(t, cmd.Short, cmd.CommandPath())
		assert.Contains(t, cmd.Example, cmd.Name())
		for _, call := range matches(`(?m)^ *berth ([^|>\n]*)`, regexp.MustCompile(`'[^']*'`).ReplaceAllString(cmd.Example, "x")) {
			target, _, err := Root().Find(strings.Fields(call))
			require.NoError(t, err, call)
			own, _, _ := strings.Cut(call, " -- ")
			for _, flag := range matches(`--([a-z-]+)`, own) {
				assert.NotNil(t, target.Flag(flag), "--%s in berth %s", flag, call)
			}
		}
	})
}

func TestManualListsEveryCommand(t *testing.T) {
	var commands []string
	for _, cmd := range Root().Commands() {
		if !cmd.Hidden {
			commands = append(commands, cmd.Name())
		}
	}
	assert.ElementsMatch(t, commands, matches(`(?m)^\| \x60berth ([\w-]+)`, section(t, "Commands")))
}

func TestManualHasEveryFlagAndNoOther(t *testing.T) {
	manual, shared := readDoc(t, "commands.md"), section(t, "Terminal keys")
	known := []string{"help", "server", "text-with-dashes"}
	eachCommand(Root(), func(cmd *cobra.Command) {
		text := manual
		if heading := cmd.CommandPath(); strings.Contains(manual, "# "+heading+"\n") {
			text = section(t, heading) + shared
		} else if words := strings.Fields(heading); len(words) > 1 {
			for _, page := range matches(`(?m)^\| \x60berth `+words[1]+`\b.*\]\((\w+\.md)\)`, manual) {
				text += readDoc(t, page)
			}
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if known = append(known, flag.Name); !flag.Hidden && flag.Name != "json" {
				named := matches(`[^a-z]--?([a-z][a-z-]*)`, text)
				assert.True(t, slices.Contains(named, flag.Name) || slices.Contains(named, flag.Shorthand),
					"%s --%s is not documented", cmd.CommandPath(), flag.Name)
			}
		})
	})
	assert.Subset(t, known, matches(`--([a-z][a-z-]*)`, manual))
}

func jsonFields[T any]() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func TestManualHasEveryJSONField(t *testing.T) {
	const private = "pipe_bytes" // Public leaves it out
	assert.Nil(t, proto.Run{PipeBytes: new(record.Offsets)}.Public().PipeBytes)
	assert.ElementsMatch(t, jsonFields[proto.Run](), append(firstColumn(t, "A run"), private))
	assert.ElementsMatch(t, jsonFields[proto.Terminal](), firstColumn(t, "A terminal"))
	assert.ElementsMatch(t, jsonFields[proto.ServerInfo](), firstColumn(t, "The server"))
	assert.ElementsMatch(t, jsonFields[proto.Failure](), firstColumn(t, "A failure"))
	assert.Subset(t, matches("`(\\w+)`", section(t, "Events")), jsonFields[proto.Event]())
}

// constants returns the values of a file's string constants of one type.
func constants(t *testing.T, path, typeName string) (values []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if name, ok := spec.Type.(*ast.Ident); ok && name.Name == typeName {
			value, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			values = append(values, value)
		}
	}
	return values
}

func TestManualHasEveryErrorCodeAndEvent(t *testing.T) {
	assert.ElementsMatch(t, constants(t, "../fault/fault.go", "Code"), firstColumn(t, "Error codes"))
	assert.ElementsMatch(t, constants(t, "../proto/event.go", "EventKind"), firstColumn(t, "Events"))

	hooked := []string{string(proto.EventListening), string(proto.EventMissed)}
	for _, kind := range proto.HookEvents() {
		hooked = append(hooked, string(kind))
	}
	assert.ElementsMatch(t, firstColumn(t, "Events"), hooked, "every other event can have a hook")
}
