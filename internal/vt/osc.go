package vt

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (e *native) osc(data []byte, terminator string) {
	number, args, _ := strings.Cut(string(data), ";")
	command, err := strconv.Atoi(number)
	if err != nil {
		return
	}
	switch command {
	case 0, 2:
		e.setTitle(printable(args, maxTitleBytes))
	case 4, 5:
		e.numberedColors(command, args, terminator)
	case 6, 106:
		e.useSpecialColors(args)
	case 7:
		e.setDir(args)
	case 8:
		e.pen.link = parseLink(args)
	case 9:
		// ConEmu's commands, progress among them, start with a number from 1 to 12.
		first, rest, _ := strings.Cut(args, ";")
		if n, err := strconv.Atoi(first); err != nil || n < 1 || n > 12 {
			e.sendNotification("", args)
		} else if n == 4 {
			e.progressBar(rest)
		}
	case 10, 11, 12:
		e.dynamicColors(command, args, terminator)
	case 52:
		e.setClipboard(args)
	case 99:
		e.kittyNotification(args)
	case 104, 105:
		e.resetNumberedColors(args, command == 105)
	case 110, 111, 112:
		e.setColors(foregroundSlot+command-110, foregroundSlot+command-109, 0)
	case 133:
		e.shellMark(args)
	case 777:
		if rest, ok := strings.CutPrefix(args, "notify;"); ok {
			title, body, _ := strings.Cut(rest, ";")
			e.sendNotification(title, body)
		}
	case 7501:
		e.programStatus(args, terminator)
	}
}

func (e *native) setTitle(title string) {
	if title != e.title {
		e.title = title
		e.notify(Event{Kind: TitleChanged, Title: title})
	}
}

// setDir takes the path of file://HOST/PATH, or of kitty's form of it, which is not encoded.
func (e *native) setDir(location string) {
	scheme, rest, _ := strings.Cut(location, "://")
	slash := strings.IndexByte(rest, '/')
	if slash < 0 || scheme != "file" && scheme != "kitty-shell-cwd" {
		return
	}
	dir := rest[slash:]
	if decoded, err := url.PathUnescape(dir); err == nil && scheme == "file" {
		dir = decoded
	}
	if dir != e.dir && !strings.Contains(dir, "\x00") {
		e.dir = dir
		e.notify(Event{Kind: DirChanged, Text: dir})
	}
}

// option returns the value of key in a list of key=value.
func option(list, separator, key string) string {
	for item := range strings.SplitSeq(list, separator) {
		if name, value, _ := strings.Cut(item, "="); name == key {
			return value
		}
	}
	return ""
}

// parseLink reads OSC 8's arguments; it returns nil for the end of a link.
func parseLink(args string) *Link {
	options, target, _ := strings.Cut(args, ";")
	// A file's name may hold any byte, and the link has to lead to it still.
	var encoded []byte
	for len(target) > 0 {
		char, size := utf8.DecodeRuneInString(target)
		for _, b := range []byte(target[:size]) {
			if char == utf8.RuneError || unicode.IsControl(char) {
				encoded = fmt.Appendf(encoded, "%%%02X", b)
			} else {
				encoded = append(encoded, b)
			}
		}
		target = target[size:]
	}
	if len(encoded) == 0 || len(encoded) > maxLinkURL {
		return nil
	}
	return &Link{ID: strings.Clone(printable(option(options, ":", "id"), maxLinkID)), URL: string(encoded)}
}

func decodeBase64(text string) (string, bool) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return string(data), err == nil
}

// setClipboard is OSC 52. A request to read the clipboard is not base64, and so is ignored.
func (e *native) setClipboard(args string) {
	_, payload, _ := strings.Cut(args, ";")
	if text, ok := decodeBase64(payload); ok && text != "" {
		e.notify(Event{Kind: Clipboard, Text: text})
	}
}

func (e *native) sendNotification(title, body string) {
	title, body = printable(title, maxTitleBytes), printable(body, maxBodyBytes)
	if title != "" || body != "" {
		e.notify(Event{Kind: Notification, Title: title, Text: body})
	}
}

type notification struct{ title, body string }

// kittyNotification is OSC 99, whose title and body may come in several parts.
func (e *native) kittyNotification(args string) {
	options, payload, _ := strings.Cut(args, ";")
	if option(options, ":", "e") == "1" {
		payload, _ = decodeBase64(payload)
	}
	n := &e.notification
	switch option(options, ":", "p") {
	case "", "title":
		n.title += payload[:min(len(payload), maxTitleBytes-len(n.title))]
	case "body":
		n.body += payload[:min(len(payload), maxBodyBytes-len(n.body))]
	case "icon", "buttons":
	default: // a question or a request to close, not a part
		return
	}
	if option(options, ":", "d") != "0" {
		e.sendNotification(n.title, n.body)
		*n = notification{}
	}
}
