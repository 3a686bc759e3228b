package client

import (
	"context"
	"errors"
	"time"

	"berth/internal/proto"
)

// errPageFull ends the reading of a page.
var errPageFull = errors.New("the page is full")

// Page returns an unbroken stretch of up to limit bytes of the output that a run has so far, and
// its offset: later than since if what lay there was not kept.
func (c *Client) Page(ctx context.Context, run string, since int64, limit int) (page []byte, start int64, err error) {
	request := proto.WaitRequest{Run: run, Since: since, Stream: true, Deadline: time.Now()}
	_, err = persist(ctx, c, proto.Wait, &request, func(conn *proto.Conn) (proto.Run, error) {
		page, start = nil, since
		return await[proto.Run](ctx, conn, func(frame proto.Frame) error {
			if frame.Kind == proto.KindNote {
				return nil
			}
			data, end, err := frame.Output()
			if err != nil {
				return err
			}
			if at := end.Text - int64(len(data)); len(page) == 0 {
				start = at
			} else if at != start+int64(len(page)) {
				return errPageFull
			}
			if page = append(page, data...); len(page) >= limit {
				return errPageFull
			}
			return nil
		})
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return page[:min(len(page), limit)], start, err
}
