package capture

import (
	"bufio"
	"cmp"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// WriteJSON writes a value that may hold Captures as one line, and leaves LLVM's angle brackets readable.
// encoding/json writes the same bytes, but first holds them all, and a Capture can be 200 MB.
func WriteJSON(w io.Writer, value any) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	err := jsonv2.MarshalEncode(jsontext.NewEncoder(buffered, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false)), value)
	return cmp.Or(err, buffered.Flush())
}
