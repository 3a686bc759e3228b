package main

import (
	"fmt"
	"strings"
	"time"
)

// manyServices times `berth up` from no server, for services that do not depend on each other and
// each take a second to be ready.
func manyServices(s *session, record recorder) error {
	const count = 50
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, "[service.s%d]\nrun = 'sleep 1; echo up; exec sleep 600'\nready.log = '^up$'\n", i)
	}
	if err := s.write("berth.toml", file.String()); err != nil {
		return err
	}
	start := time.Now()
	output, err := s.output("up", "--json")
	took := time.Since(start)
	if err != nil {
		return err
	}
	if ready := strings.Count(output, `"state":"ready"`); ready != count {
		return fmt.Errorf("%d of %d services are ready", ready, count)
	}
	record("`up` of 50 services that take 1 s each, ms", milliseconds(took))
	return nil
}
