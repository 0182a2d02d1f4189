package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

// suiteProgress tells of a suite on standard error: each new failure at once, and how far it is.
// That is a bar on a terminal, and elsewhere a line now and then. The zero value says nothing.
type suiteProgress struct {
	to          io.Writer
	suite       *suite.Suite
	bar         *progressLine
	start, told time.Time
}

const logInterval = 15 * time.Second

func newSuiteProgress(to io.Writer, s *suite.Suite) *suiteProgress {
	return &suiteProgress{to, s, newProgressLine(to), time.Now(), time.Now()}
}

func (p *suiteProgress) add(run *suite.Run, tally *suite.Tally) error {
	if p.to == nil {
		return nil
	}
	if failure := run.NewFailure(); failure != nil {
		p.bar.clear()
		fmt.Fprintf(p.to, "%s, RUN line %d: %s: %s\n", oneLine(run.File), run.Run, failure.Status, oneLine(failure.Message))
	} else if run.Verdict == suite.Skipped && run.Trouble {
		p.bar.clear()
		fmt.Fprintf(p.to, "%s, RUN line %d: %s\n", oneLine(run.File), run.Run, run.Detail)
	}
	done, changed := tally.Runs(suite.Changed)
	total := p.suite.Header().Total
	words := fmt.Sprintf("%d of %d RUN lines, %d changed", done, total, changed)
	if left := time.Since(p.start) / time.Duration(done) * time.Duration(total-done); done == total {
		words += "; explaining"
	} else if time.Since(p.start) > 3*time.Second {
		words += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	const width = 20
	p.bar.show(fmt.Sprintf("[%-*s] %s", width, strings.Repeat("#", width*done/total), words))
	if !takesEscapes(p.to) && time.Since(p.told) > logInterval {
		fmt.Fprintln(p.to, words)
		p.told = time.Now()
	}
	return nil
}

func (p *suiteProgress) end(isComplete bool) {
	if p.to == nil {
		return
	}
	if p.bar.clear(); isComplete {
		a, b := p.suite.Compiles()
		fmt.Fprintf(p.to, "Compiles: %d of side A and %d of side B, in %s.\n", a, b, time.Since(p.start).Round(100*time.Millisecond))
	}
}
