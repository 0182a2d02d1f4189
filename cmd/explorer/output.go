package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

func checkFormat(name string, formats ...string) error {
	if slices.Contains(formats, name) {
		return nil
	}
	last := len(formats) - 1
	return fmt.Errorf("there is no format %q; the formats are %s and %s", name, strings.Join(formats[:last], ", "), formats[last])
}

// jsonEncoder leaves LLVM's angle brackets readable.
func jsonEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// takesEscapes reports whether w is a terminal that can colour and redraw a line.
func takesEscapes(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// wrapped fills lines with words, and puts the gap before each word.
// The first line begins with start, and the others with indent.
func wrapped(start, indent, gap string, words []string) string {
	const width = 100
	var text strings.Builder
	line := start
	for i, word := range words {
		if i > 0 && len(line)+len(gap)+len(word) > width {
			text.WriteString(line + "\n")
			line = indent
		}
		line += gap + word
	}
	return text.String() + line
}
