package links

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	lru "github.com/hashicorp/golang-lru/v2"
)

// ErrNotFound says that no link has that id.
var ErrNotFound = errors.New("there is no such link on this server")

// An id is 100 bits of the hash of a record's JSON. Its letters and digits
// survive auto-linkers, and file systems that ignore case.
const idLength = 20

var (
	idDigits  = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")
	idPattern = regexp.MustCompile(fmt.Sprintf(`^[a-z2-7]{%d}$`, idLength))
)

func idOf(text []byte) string {
	sum := sha256.Sum256(text)
	return idDigits.EncodeToString(sum[:])[:idLength]
}

const (
	cachedRecords = 16
	largestCached = 4 << 20
)

// A Store keeps records as immutable files, so several servers can share its folder.
type Store struct {
	dir    string
	quota  quota
	recent *lru.Cache[string, *Record]
}

// NewStore returns the store under a data folder, which may take limit bytes. It touches nothing yet.
func NewStore(dataDir string, limit int64) *Store {
	recent, _ := lru.New[string, *Record](cachedRecords) // fails only for a size below 1
	return &Store{dir: filepath.Join(dataDir, "links"), quota: quota{limit: limit}, recent: recent}
}

func (s *Store) path(id string) string { return filepath.Join(s.dir, id+".json.gz") }

// Put stores a record, and returns its id once it is safe on disk.
func (s *Store) Put(r *Record) (string, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	id := idOf(text)
	// A damaged file of that name is written again, which mends the link.
	if _, err = s.read(id); err != nil {
		err = s.write(id, text)
	}
	if err == nil {
		err = syncFolder(s.dir) // even for a file that was there: its writer may not have got so far
	}
	if err != nil {
		return "", fmt.Errorf("the link could not be stored: %w", withoutPath(err))
	}
	return id, nil
}

func (s *Store) write(id string, text []byte) error {
	if err := os.MkdirAll(s.dir, 0o770); err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(text) // to memory
	_ = packer.Close()
	if err := s.quota.reserve(s.dir, int64(packed.Len())); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.dir, unfinishedPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = packed.WriteTo(file)
	// Readable by the group, because servers that share the folder may run as different users.
	if err := cmp.Or(err, file.Chmod(0o640), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), s.path(id)); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(s.dir)) // the folder of links may be new
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // which cannot sync a folder
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Get returns a record, which is shared and must not be changed.
func (s *Store) Get(id string) (*Record, error) {
	if r, ok := s.recent.Get(id); ok {
		return r, nil
	}
	text, err := s.read(id)
	if err != nil {
		return nil, err
	}
	var r Record
	err = json.Unmarshal(text, &r)
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("this link has format %d, from a newer ISel Explorer: upgrade this one to open it", r.Version)
	case err != nil || r.Capture == nil:
		return nil, damaged(id)
	}
	if len(text) <= largestCached {
		s.recent.Add(id, &r)
	}
	return &r, nil
}

func (s *Store) read(id string) ([]byte, error) {
	if !idPattern.MatchString(id) {
		return nil, ErrNotFound
	}
	packed, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, fmt.Errorf("the link could not be read: %w", withoutPath(err))
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, damaged(id)
	}
	text, err := io.ReadAll(unpacker)
	if err != nil || idOf(text) != id {
		return nil, damaged(id)
	}
	return text, nil
}

func damaged(id string) error {
	return fmt.Errorf("the record of link %s is damaged: restore its file from a backup, or share the same view again", id)
}

// withoutPath keeps the server's folders out of messages for its visitors.
func withoutPath(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	if inLink, ok := errors.AsType[*os.LinkError](err); ok {
		return inLink.Err
	}
	return err
}
