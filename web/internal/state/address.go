package state

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
)

// Fragment returns the end of an address that opens the state on any explorer.
// static/js/app/address.js reads it.
func (s State) Fragment() string {
	var packed bytes.Buffer
	// None of these can fail: the level is valid, the state is plain data, and the output is memory.
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_ = json.NewEncoder(packer).Encode(s)
	_ = packer.Close()
	return "#s=" + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}
