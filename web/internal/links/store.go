package links

import (
	"bytes"
	"cmp"
	"context"
	"sync"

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

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/internal/cache"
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

func idOf(sum []byte) string { return idDigits.EncodeToString(sum)[:idLength] }

const (
	// maxRecordSize bounds a record's JSON. Two Captures with every stage that the limits allow take less.
	maxRecordSize = 512 << 20
	cacheSize     = 64 << 20
)

var errTooLarge = fmt.Errorf("a link may hold at most %d MB, and this one unpacks to more", maxRecordSize>>20)

// A Store keeps records as immutable files, so several servers can share its folder.
type Store struct {
	dir     string
	quota   quota
	recent  *cache.Cache[*Record]
	loading sync.Mutex // so that only one record at a time is on its way into memory
}

// NewStore returns the store under a data folder, which may take limit bytes. It touches nothing yet.
func NewStore(dataDir string, limit int64) *Store {
	recent := cache.New(cacheSize, func(r *Record) (size int) {
		for i, input := range r.State.Inputs() {
			size += len(input.Source) + cmp.Or([]*capture.Capture{r.Capture, r.Base}[i], &capture.Capture{}).Size()
		}
		return size
	})
	return &Store{dir: filepath.Join(dataDir, "links"), quota: quota{limit: limit}, recent: recent}
}

func (s *Store) path(id string) string { return filepath.Join(s.dir, id+".json.gz") }

// Put stores a record, and returns its id once it is safe on disk.
func (s *Store) Put(r *Record) (string, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	if len(text) > maxRecordSize {
		return "", errTooLarge
	}
	sum := sha256.Sum256(text)
	id := idOf(sum[:])
	// A damaged file of that name is written again, which mends the link.
	if _, err = s.readChecked(id); err != nil {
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

// Get returns a record, which all its readers share and none may change.
func (s *Store) Get(ctx context.Context, id string) (*Record, error) {
	if !idPattern.MatchString(id) {
		return nil, ErrNotFound
	}
	return s.recent.Get(ctx, cache.KeyOf(nil, id), func(context.Context) (*Record, bool, error) {
		r, err := s.load(id)
		return r, true, err
	})
}

func (s *Store) load(id string) (*Record, error) {
	packed, err := s.readChecked(id)
	if err != nil {
		return nil, err
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	var r Record
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = jsonv2.UnmarshalRead(text, &r, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
	}
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("this link has format %d, from a newer ISel Explorer: upgrade this one to open it", r.Version)
	case err != nil || r.Capture == nil:
		return nil, damaged(id)
	}
	r.migrate()
	return &r, nil
}

// readChecked returns a link's file, once its size and hash have been checked without keeping what it unpacks to.
func (s *Store) readChecked(id string) ([]byte, error) {
	packed, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, fmt.Errorf("the link could not be read: %w", withoutPath(err))
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, damaged(id)
	}
	sum := sha256.New()
	switch size, err := io.Copy(sum, io.LimitReader(text, maxRecordSize+1)); {
	case size > maxRecordSize:
		return nil, errTooLarge
	case err != nil || idOf(sum.Sum(nil)) != id:
		return nil, damaged(id)
	}
	return packed, nil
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
