package compiler

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/clang"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Folders are the local headers that source code may include.
type Folders = clang.Folders

// Language returns the language of an input under its flags, as clang's -x spells it, or "" if it is not source code.
func Language(raw []byte, flags []string) string {
	return clang.LanguageOf(source.Read(raw, nil), flags)
}

// IsForGPU reports whether a language is OpenCL or HIP.
func IsForGPU(language string) bool { return clang.IsForGPU(language) }

var languageOfExtension = map[string]string{
	".c": source.LangC, ".cc": source.LangCXX, ".cpp": source.LangCXX, ".cxx": source.LangCXX, ".c++": source.LangCXX, ".C": source.LangCXX,
	".cl": source.LangOpenCL, ".clcpp": source.LangOpenCLCXX, ".hip": source.LangHIP,
}

// IsSourceFile reports whether a file's extension is that of C, C++, OpenCL or HIP.
func IsSourceFile(name string) bool { return languageOfExtension[filepath.Ext(name)] != "" }

// FlagsForName returns the flags with clang's -x, if a file's extension tells its language and its content tells another or none.
// Kernels are often kept in files named for C or C++, so for them the content counts.
func FlagsForName(name string, raw []byte, flags []string) []string {
	byName := languageOfExtension[filepath.Ext(name)]
	if byName == "" || clang.Named(llcflags.ParseSettings(flags).Clang).Language != "" || clang.Named(ClangComment(raw)).Language != "" {
		return flags
	}
	if byContent := Language(raw, nil); byContent == byName || IsForGPU(byContent) && !IsForGPU(byName) {
		return flags
	}
	if named := llcflags.Layer([]string{llcflags.ClangFlag("-x " + byName)}, flags); Language(raw, named) != "" {
		return named
	}
	return flags
}

// ClangComment returns the flags of the clang command in the first line of source code, or "".
func ClangComment(raw []byte) string { return clang.Comment(CleanText(raw)) }

// DefaultSettings returns the target, processor and -O that source code in a language gets, less those that its first line or clang's flags name.
func DefaultSettings(raw []byte, language, flags string) llcflags.Settings {
	defaults, named := clang.Defaults(language), clang.Named(ClangComment(raw)+" "+flags)
	var s llcflags.Settings
	if named.Triple == "" && named.CPU == "" {
		s.Triple, s.CPU = defaults.Triple, defaults.CPU
	}
	if named.Opt == "" {
		s.Opt = defaults.Opt
	}
	return s
}

// ClangLevel returns what follows -O in a line of clang's flags, or "".
func ClangLevel(flags string) string { return clang.Named(flags).Opt }

// PinnedProcessor returns the processor that a function keeps whatever -mcpu says, or "". The one that clang
// wrote into its IR follows -mcpu, unless the source's own attribute or the line of clang's flags names it.
func PinnedProcessor(c *capture.Capture, f *capture.Function, clangFlags string) string {
	processor, _ := Attributes(c.Triple, f)
	if c.Clang == nil || processor != llcflags.ParseSettings(c.Flags).CPU {
		return processor
	}
	if named := clang.Named(clangFlags); named.CPU != "" || slices.Contains(named.Flags, "-march="+processor) {
		return processor
	}
	return ""
}

// ForFile returns the request for a source that the user named on the command line, or gave on standard input if path is "-".
// Source code may then include headers from its own folder and from those of clang's -I. Those flags
// move into Folders, so that no link or export comes to hold a local path.
func (r Request) ForFile(path string) (Request, error) {
	include, rest := clang.TakeFolders(r.Flags)
	r.Flags, r.Folders = FlagsForName(path, r.Source, rest), Folders{}
	for _, dir := range include {
		resolved, err := realFolder(dir)
		if err != nil {
			return r, fmt.Errorf("-I %s: %w", dir, err)
		}
		r.Folders.Include = append(r.Folders.Include, resolved)
	}
	// A pipe such as /dev/fd/63 has no folder of its own.
	if info, err := os.Stat(path); path != "-" && err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") {
		r.Folders.Own, err = realFolder(filepath.Dir(path))
		return r, err
	}
	return r, nil
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// sharedHeaders are the local headers of requests that have no Folders.
type sharedHeaders struct{ folders atomic.Pointer[Folders] }

func (s *sharedHeaders) or(own Folders) Folders {
	if shared := s.folders.Load(); shared != nil && own.Own == "" && own.Include == nil {
		return *shared
	}
	return own
}

// ShareHeaders lets every request include the local headers that r's source does, in place of any shared before,
// and nothing else in their folders. It is for a server, whose clients edit a file that its owner named.
func (c *Compiler) ShareHeaders(ctx context.Context, r Request) error {
	in := source.Read(r.Source, nil)
	language := clang.LanguageOf(in, r.Flags)
	if language == "" {
		return nil
	}
	f, err := c.frontendFor(ctx, r, in.Text, language)
	if err != nil || f.plan.Failed != nil { // The compile says what the driver did not like.
		return err
	}
	if r.Folders.Only, err = f.clang.Headers(ctx, f.invocation, f.plan, in.Text, r.Folders); err == nil {
		c.frontends.shared.folders.Store(&r.Folders)
	}
	return err
}
