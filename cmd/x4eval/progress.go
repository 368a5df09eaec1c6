package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

// A progress is one line of standard error that rewrites itself. It shows only
// on a terminal, so that logs stay clean. It is safe for concurrent use.
type progress struct {
	terminal io.Writer // nil where standard error is not one

	mutex sync.Mutex
	drawn time.Time
}

func newProgress(c *cli.Context) *progress {
	if file, ok := c.App.ErrWriter.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progress{terminal: file}
	}
	return &progress{}
}

const eraseLine = "\r\x1b[K"

// update shows how far a stage has come. A total of zero is unknown.
func (p *progress) update(stage string, done, total int) {
	if p.terminal == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	p.drawn = time.Now()
	fmt.Fprintf(p.terminal, "%s%s: %d", eraseLine, stage, done)
	if total > 0 {
		fmt.Fprintf(p.terminal, " of %d (%d%%)", total, 100*done/total)
	}
}

// clear erases the line. Call it before printing anything else.
func (p *progress) clear() {
	if p.terminal != nil {
		fmt.Fprint(p.terminal, eraseLine)
	}
}
