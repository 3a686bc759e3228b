package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"berth/internal/store"
)

const (
	journalName    = "journal.jsonl"
	journalVersion = 1
	// journalSlack is how far the journal may outgrow twice its contents before it is rewritten.
	journalSlack = 1 << 20
)

// journalHeader is the journal's first line.
type journalHeader struct {
	Version int `json:"version"`
	// Length is how long the file has been at least. Without it, a file that was cut between two
	// lines would look whole. It is written after the line that it covers, so a killed server
	// leaves it too small and never too large.
	Length int64 `json:"length"`
}

// headerLine has a constant length, so that it can be overwritten in place.
func headerLine(length int64) []byte {
	return fmt.Appendf(nil, "{\"version\":%d,\"length\":%19d}\n", journalVersion, length)
}

// journalLine is every other line.
type journalLine struct {
	Run
	// OutputBytes tells a later server how much output there was, should it find less.
	OutputBytes int64 `json:"output_bytes,omitzero"`
	// PipeBytes is set for a run with pipes.
	PipeBytes *Offsets `json:"pipe_bytes,omitzero"`
}

// span is where a line lies in the journal, less its line end.
type span struct{ offset, length int64 }

// entry is a run and the place of its line.
type entry struct {
	journalLine
	span span
}

// contents is what a journal holds.
type contents struct {
	// entries has each run's latest line.
	entries map[uint64]*entry
	damaged [][]byte
	// cut says that the end of the journal is missing.
	cut bool
	// tidy says that the journal has its header, one line for each run, and nothing torn or cut.
	tidy bool
}

// parseJournal fails only for a newer format. Any other line that it cannot read is damaged.
func parseJournal(data []byte) (contents, error) {
	// A journal is made with its header in place, so an empty one has been cut.
	found := contents{entries: map[uint64]*entry{}, cut: len(data) == 0}
	var offset int64
	for line := range bytes.Lines(data) {
		text := bytes.TrimSuffix(line, []byte("\n"))
		at := span{offset, int64(len(text))}
		offset += int64(len(line))
		var header journalHeader
		if at.offset == 0 && json.Unmarshal(text, &header) == nil && header.Version > 0 {
			if header.Version > journalVersion {
				return contents{}, fmt.Errorf("%w (format %d; this one reads up to %d)", store.ErrNewer, header.Version, journalVersion)
			}
			found.cut = int64(len(data))+1 < header.Length // The last line end holds nothing.
			found.tidy = !found.cut && bytes.Equal(line, headerLine(header.Length)) && bytes.HasSuffix(data, []byte("\n"))
			continue
		}
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		e := &entry{span: at}
		if json.Unmarshal(text, &e.journalLine) != nil || e.ID == 0 || e.OutputBytes < 0 || e.OutputBytes > maxOffset {
			found.damaged, found.tidy = append(found.damaged, bytes.Clone(text)), false
			continue
		}
		if found.entries[e.ID] != nil {
			found.tidy = false
		}
		found.entries[e.ID] = e
	}
	return found, nil
}

// journal writes the file. After any failure it is no longer tidy, and must be rewritten.
type journal struct {
	path string
	file *os.File // nil until the first write
	size int64
	tidy bool
}

func (j *journal) open() error {
	if j.file != nil {
		return nil
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() != j.size {
		return errors.Join(fmt.Errorf("%s changed after it was read", j.path), err, file.Close())
	}
	j.file = file
	return nil
}

func (j *journal) writeAt(data []byte, offset int64) bool {
	if !j.tidy {
		return false
	}
	err := j.open()
	if err == nil {
		_, err = j.file.WriteAt(data, offset)
	}
	j.tidy = err == nil
	return j.tidy
}

// add appends a line and returns its place.
func (j *journal) add(line []byte) span {
	at := span{j.size, int64(len(line))}
	if j.writeAt(append(line, '\n'), j.size) {
		j.size += at.length + 1
		j.writeAt(headerLine(j.size), 0)
	}
	return at
}

// erase blanks a line, so that neither its secrets nor its run outlast their time.
func (j *journal) erase(at span) {
	if at.length > 0 {
		j.writeAt(bytes.Repeat([]byte{' '}, int(at.length)), at.offset)
	}
}

// rewrite replaces the file with one that holds just these entries.
func (j *journal) rewrite(entries []*entry) error {
	j.tidy = false
	data := headerLine(0)
	for _, e := range entries {
		line, err := json.Marshal(e.journalLine)
		if err != nil {
			return err
		}
		e.span.offset = int64(len(data))
		// A line read from the disk may have been spelled another way.
		e.span.length = int64(len(line))
		data = append(append(data, line...), '\n')
	}
	copy(data, headerLine(int64(len(data))))
	if err := errors.Join(j.close(), store.WriteFile(j.path, data)); err != nil {
		return err
	}
	j.size, j.tidy = int64(len(data)), true
	return nil
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	file := j.file
	j.file = nil
	return file.Close()
}
