package paint

import (
	"io"
	"iter"

	"berth/internal/picture"
)

// AskForPictures finds the PictureProtocol as a painter would, but leaves the screen as it is. replies
// gives the terminal's answers, up to the one for its device attributes.
func AskForPictures(f Features, terminal io.Writer, replies iter.Seq[string]) (picture.Protocol, error) {
	const eraseWhatWasPrinted, name, attributes = "\r\x1b[J", "\x1b[>q", "\x1b[c"
	if !f.Console {
		if _, err := io.WriteString(terminal, f.earlyQueries()+eraseWhatWasPrinted+name+attributes); err != nil {
			return picture.Blocks, err
		}
		for reply := range replies {
			f.learn(reply)
		}
	}
	return f.PictureProtocol(), nil
}
