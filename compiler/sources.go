package compiler

import (
	"context"
	"fmt"
	"io"

	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
	"github.com/isel-explorer/isel-explorer/compiler/internal/tablegen"
)

// Repository is LLVM's own.
const Repository = checkout.Repository

// ReleaseTag returns the tag in LLVM's repository of a version such as "21.1.8", or "" if that is no release.
func ReleaseTag(version string) string { return checkout.Tag(version) }

// SourceID stands for a file of LLVM's sources, such as "lib/Target/X86/X86.td", so that no client has to name a path.
func SourceID(file string) string { return checkout.ID(file) }

// sourcesOf finds an LLVM's sources: among those that the options name, or else those of its build tree, or else in the cache.
// Where it finds none the result is empty, and the error says if the options named some of another version.
func (c *Compiler) sourcesOf(in *install) (checkout.Checkout, error) {
	version := in.describe().Version
	var mismatch error
	for _, given := range c.sources {
		if given.MayBeOf(version) {
			return given, nil
		}
		mismatch = fmt.Errorf("they are of LLVM %s", given.Version())
	}
	if dir := c.namers[in].treeSources; dir != "" {
		if own, err := checkout.Open(dir); err == nil && own.MayBeOf(version) {
			return own, nil
		} else if err == nil {
			return checkout.Checkout{}, fmt.Errorf("they are now of LLVM %s", own.Version())
		}
	}
	if fetched, ok := checkout.Fetched(in.options.CacheDir, version); ok {
		return fetched, nil
	}
	return checkout.Checkout{}, mismatch
}

// FetchSources returns the folder of the sources that the LLVM of that name has. If it has none, it first
// clones its release from a Git repository into the cache, with Git's messages going to log.
func (c *Compiler) FetchSources(ctx context.Context, llvm, repository string, log io.Writer) (dir string, err error) {
	in, err := c.installNamed(llvm)
	if err != nil {
		return "", err
	}
	sources, _ := c.sourcesOf(in) // Those of another version are as good as none.
	if sources.Dir == "" {
		sources, err = checkout.Fetch(ctx, in.options.CacheDir, in.describe().Version, repository, log)
	}
	return sources.Dir, err
}

// A SourceQuery asks for a place in LLVM's sources: a line of a file, or the definition of a C++ function.
type SourceQuery struct {
	Version  string // of LLVM, in full
	FileID   string // see SourceID
	Line     int
	Function string // as in a capture.Site
	Triple   string // for a Function: other targets can have one of the same name
}

// A SourcePlace is a line of a file in LLVM's sources.
type SourcePlace = checkout.Place

// A SourceText is the file that a SourceQuery leads to.
type SourceText struct {
	SourcePlace
	Text   string
	Others []SourcePlace // that define a function of the same name
}

// A NoSourceError says, in sentences, why a SourceQuery leads nowhere.
type NoSourceError string

func (e NoSourceError) Error() string { return string(e) }

// Source answers a query from the sources of the first LLVM of that version that has some.
func (c *Compiler) Source(ctx context.Context, q SourceQuery) (*SourceText, error) {
	for _, in := range c.installs {
		if sources, _ := c.sourcesOf(in); sources.Dir != "" && in.describe().Version == q.Version {
			return readSource(ctx, sources, q)
		}
	}
	return nil, NoSourceError(fmt.Sprintf("This explorer does not have the sources of LLVM %s. On its machine, the command “explorer source” fetches them, and -llvm-source names a copy.", q.Version))
}

func readSource(ctx context.Context, sources checkout.Checkout, q SourceQuery) (*SourceText, error) {
	found := &SourceText{}
	if q.Function == "" {
		found.SourcePlace = SourcePlace{File: sources.FileOf(q.FileID), Line: q.Line}
	} else {
		folder := ""
		if target, err := tablegen.Describe(sources, q.Triple); err == nil {
			folder = target.Folder
		}
		places := sources.Definitions(ctx, q.Function, folder)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if places == nil {
			return nil, NoSourceError(fmt.Sprintf("No definition of %s was found in LLVM's sources. TableGen or a macro may write it.", q.Function))
		}
		found.SourcePlace, found.Others = places[0], places[1:]
	}
	text, err := sources.Read(found.File)
	if err != nil { // Its own text would give away a path.
		return nil, NoSourceError("LLVM's sources have no such file.")
	}
	found.Text = string(text)
	return found, nil
}
