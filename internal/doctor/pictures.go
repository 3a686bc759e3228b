package doctor

import (
	"context"
	"errors"

	"berth/internal/client"
	"berth/internal/picture"
)

var shownAs = [...]string{
	picture.Kitty: "kitty's protocol", picture.Sixel: "sixel", picture.ITerm2: "iTerm2's protocol",
	picture.Blocks: "coloured half blocks", picture.Off: "none is shown",
}

// checkPictures says how a client in this terminal would be shown pictures.
func (e examination) checkPictures() Finding {
	if e.config.Pictures != picture.Auto {
		return fine("%s, as the config says", shownAs[e.config.Pictures])
	}
	ctx, cancel := context.WithTimeout(e.ctx, answerTimeout)
	defer cancel()
	switch protocol, err := client.PictureProtocol(ctx); {
	case errors.Is(err, client.ErrCannotAsk):
		return fine("not known: the terminal is asked only if the report goes straight to it")
	case err != nil:
		return warning(shownAs[protocol]+", since the terminal did not answer",
			`If it has kitty's protocol, sixel or iTerm2's, name that in the config, as in pictures = "sixel".`)
	case protocol == picture.Blocks:
		return fine("%s, since the terminal has no protocol for pictures", shownAs[protocol])
	default:
		return fine("%s", shownAs[protocol])
	}
}
