// Package tablegen names what is in LLVM's selection tables. It runs llvm-tblgen on LLVM's sources,
// checks that this gives the tables that the library has, and keeps the names in the user's cache.
package tablegen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Target is one target of one build of LLVM, with its sources.
type Target struct {
	*Description
	Library  Library
	TableGen string // the path of llvm-tblgen
	Prefix   string // of the LLVM; a build tree has what TableGen made for the library
}

func (t Target) matcherTable() []byte { return t.Library[t.Name+"DAGToDAGISel"] }

// HasMatcherTable reports whether the target's table is the one with that size and IEEE checksum.
func (t Target) HasMatcherTable(size int, crc uint32) bool {
	return len(t.matcherTable()) == size && crc32.ChecksumIEEE(t.matcherTable()) == crc
}

func (t Target) builtMatcher() string {
	return filepath.Join(t.Prefix, t.Folder, t.Name+"GenDAGISel.inc")
}

// Names returns the making of the target's Names, which it starts unless they are made or under way.
func (s *Store) Names(t Target) *Making[Names] {
	return start(s, t, "patterns", t.matcherTable(), t.makeNames)
}

// Rules does the same for the table of a GlobalISel pass, named as llc does. It returns nil for a pass that has none.
func (s *Store) Rules(t Target, names *Names, pass string) *Making[Rules] {
	r, class := t.rulesRun(pass)
	if class == "" {
		return nil
	}
	return start(s, t, pass, t.Library[class], func(ctx context.Context, progress func(string)) (rules *Rules, err error) {
		progress("the rules of " + pass)
		err = t.run(ctx, r, func(output io.Reader) (err error) {
			rules, err = readRules(output, t.Library[class], names)
			return err
		})
		return rules, err
	})
}

func (t Target) makeNames(ctx context.Context, progress func(string)) (*Names, error) {
	var m *matcher
	progress("the patterns of " + t.Name + " (1 of 2)")
	err := t.run(ctx, t.matcherRun(), func(output io.Reader) (err error) {
		m, err = readMatcher(output, t.matcherTable())
		return err
	})
	if err != nil {
		return nil, err
	}
	if !t.wasBuiltWith(m.code) {
		return nil, errMismatch
	}
	var all records
	files := namesOfFiles(t.files())
	progress("the definitions of " + t.Name + " (2 of 2)")
	err = t.run(ctx, t.recordsRun(), func(output io.Reader) (err error) {
		all, err = readRecords(output, files)
		return err
	})
	if err != nil {
		return nil, err
	}
	return namesOf(m, all, files), nil
}

// wasBuiltWith compares the predicates' C++, which the table's bytes do not show, with that in a build tree.
func (t Target) wasBuiltWith(code predicateCode) bool {
	file, err := os.Open(t.builtMatcher())
	if err != nil {
		return true // An install does not have it.
	}
	defer file.Close()
	built := readPredicateCode(linesOf(file))
	return slices.Equal(built.subtarget, code.subtarget) && maps.Equal(built.node, code.node)
}

// errRejected starts the error of a TableGen that found fault with the sources.
var errRejected = errors.New("this LLVM's llvm-tblgen rejects them")

// run gives TableGen only paths within the sources, so that no other can come into a name or a message.
func (t Target) run(ctx context.Context, r run, read func(output io.Reader) error) error {
	tablegen := exec.CommandContext(ctx, t.TableGen, slices.Concat(r.flags, []string{"-I", t.Folder, "-I", "include", "-I", "lib/Target", r.file})...)
	var complaints bytes.Buffer
	tablegen.Dir, tablegen.Stderr = t.sources.Dir, &complaints
	output, err := tablegen.StdoutPipe()
	if err == nil {
		err = tablegen.Start()
	}
	if err != nil {
		return fmt.Errorf("llvm-tblgen could not start: %w", cmp.Or(errors.Unwrap(err), err))
	}
	readErr := read(output)
	_, _ = io.Copy(io.Discard, output) // It must be able to finish; Wait tells if it did not.
	if err := tablegen.Wait(); err != nil {
		for line := range strings.Lines(complaints.String()) {
			if strings.Contains(line, ".td:") && strings.Contains(line, "error: ") {
				return fmt.Errorf("%w (%.300s)", errRejected, strings.TrimSpace(line))
			}
		}
		return fmt.Errorf("llvm-tblgen failed on them (%w)", err)
	}
	return readErr
}
