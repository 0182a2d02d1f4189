package suite

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"

	"github.com/klauspost/compress/s2"
	disk "github.com/rogpeppe/go-internal/cache"

	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// A store keeps values on disk, as Go's build cache does: processes may share it, a damaged
// entry is a miss, and one that is not used for five days goes. A nil store keeps nothing.
type store struct {
	disk     *disk.Cache
	explorer disk.ActionID // a hash of this program, since another may judge differently
}

func openStore(dir string) (*store, error) {
	if dir == "" {
		return nil, nil
	}
	s := &store{}
	program, err := os.Executable()
	if err == nil {
		s.explorer, err = disk.FileHash(program)
	}
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err == nil {
		s.disk, err = disk.Open(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("results cannot be kept in %s (%w); name another folder with -cache, or none with -cache ''", dir, err)
	}
	_ = s.disk.Trim() // What is left is trimmed another day.
	return s, nil
}

func (s *store) get(key cache.Key, value any) (found bool) {
	if s == nil {
		return false
	}
	data, _, err := s.disk.GetBytes(disk.Subkey(s.explorer, string(key[:])))
	if err == nil {
		data, err = s2.Decode(nil, data)
	}
	return err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(value) == nil
}

// put ignores errors, such as a full disk: a value that is not kept is made again.
func (s *store) put(key cache.Key, value any) {
	var data bytes.Buffer
	if s != nil && gob.NewEncoder(&data).Encode(value) == nil {
		_ = s.disk.PutBytes(disk.Subkey(s.explorer, string(key[:])), s2.Encode(nil, data.Bytes()))
	}
}
