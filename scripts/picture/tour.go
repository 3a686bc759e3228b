package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"berth/internal/vt"
)

// instruction matches whatever the tour tells its reader to do. Each alternative is one kind.
const instruction = "(?s)```console\n(?P<console>.*?)```" + // lines to type after $, and their output
	"|as `~/(?P<path>[^`]+)`:\n\n```\\w+\n(?P<file>.*?)```" +
	"|\\b[Pp]ress\\s`(?P<keys>[^`]+)`" +
	"|\\b[Tt]ype\\s`(?P<text>[^`]+)`" +
	"|<!-- see (?P<pattern>[^\n]+) -->" + // what the reader would wait to see
	"|!\\[[^]]*\\]\\((?P<picture>[^)]+)\\)"

// follow does what a page says, as its reader would, starting at a shell in the home folder.
func (u *user) follow(page string, atPicture func(name string) error) error {
	if err := u.attach("", "exec bash"); err != nil {
		return err
	}
	instructions := regexp.MustCompile(instruction)
	keys := strings.NewReplacer("ctrl+b", "\x02", "enter", "\r", " ", "")
	for _, match := range instructions.FindAllStringSubmatch(page, -1) {
		part := func(name string) string { return match[instructions.SubexpIndex(name)] }
		var err error
		switch {
		case part("console") != "":
			for exchange := range strings.SplitSeq(strings.TrimPrefix(part("console"), "$ "), "\n$ ") {
				line, output, _ := strings.Cut(exchange, "\n")
				if err = u.enter(line, output); err != nil {
					break
				}
			}
		case part("path") != "":
			err = os.WriteFile(filepath.Join(u.home, part("path")), []byte(part("file")), 0o644)
		case part("picture") != "":
			err = atPicture(part("picture"))
		default:
			err = u.press(keys.Replace(part("keys"))+part("text"), part("pattern"))
		}
		if err != nil {
			return fmt.Errorf("at %s\n%w", match[0], err)
		}
	}
	return nil
}

// enter types a line at the prompt, and waits for the next prompt and for the line's output.
// Nothing on the screen may be a complaint of berth's or the shell's.
func (u *user) enter(line, output string) error {
	const prompt = " $ "
	for _, step := range [][2]string{{"", prompt}, {line, line}, {"\r", prompt}} {
		typed := func(screen *vt.Text) bool { return strings.HasSuffix(beforeCursor(screen), step[1]) }
		if err := u.typeUntil(step[0], fmt.Sprintf("had %q before the cursor", step[1]), typed); err != nil {
			return err
		}
	}
	if text := u.freeze().Capture(vt.CaptureOptions{}); regexp.MustCompile(`(?m)(^|│)(berth|bash|fatal): `).Match(text) {
		return fmt.Errorf("%s failed:\n%s", line, text)
	}
	var err error
	for row := range strings.Lines(output) {
		err = errors.Join(err, u.press("", `(?m)(^|│)`+regexp.QuoteMeta(strings.TrimSpace(row))+`$`))
	}
	return err
}

// beforeCursor returns the text of the cursor's row up to the cursor, after that of the row above,
// from which a long line has wrapped.
func beforeCursor(screen *vt.Text) string {
	var text strings.Builder
	cells, cursor := make([]vt.Cell, screen.Cols()), screen.Cursor()
	for y := max(cursor.Y-1, 0); y <= cursor.Y; y++ {
		screen.ReadRow(y, cells)
		for x, cell := range cells {
			if y < cursor.Y || x < cursor.X {
				text.WriteString(cmp.Or(cell.Text, " "))
			}
		}
	}
	return text.String()
}
