package clang

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Folders are the local headers that a source may include. All paths are absolute, and have no symbolic links.
type Folders struct {
	Own     string   // the source's own folder, or ""
	Include []string // of -I
	Only    []string // if not nil, these files are all that may be read in them
}

func (f Folders) all() []string {
	if f.Own == "" {
		return f.Include
	}
	return append([]string{f.Own}, f.Include...)
}

// addSystemHeaders lets clang read its own headers and the system's.
func (p *process) addSystemHeaders(plan *Plan) {
	resources := plan.value("-resource-dir")
	add := func(dir string) string {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil || !slices.Contains(strings.Split(resolved, "/"), "include") {
			return dir
		}
		// The virtual file system takes ".." by its spelling, and Landlock follows links.
		if filepath.Clean(dir) != resolved && strings.Contains(dir, "..") {
			dir = resolved
		}
		p.reads = append(p.reads, filepath.Clean(dir), resolved)
		p.hide(dir, !strings.HasPrefix(dir, "/usr/"))
		return dir
	}
	for i := 1; i < len(plan.frontend); i++ {
		if flag := plan.frontend[i-1]; flag == "-internal-isystem" || flag == "-internal-externc-isystem" || flag == "-isystem" {
			p.args[i] = add(plan.frontend[i])
		}
	}
	for _, dir := range []string{filepath.Join(resources, "include"), "/usr/local/include", "/usr/include"} { // For some targets the frontend adds these itself.
		add(dir)
	}
}

func (p *process) addFolders(f Folders) {
	if f.Only != nil {
		p.reads = append(p.reads, f.Only...)
	} else {
		p.reads = append(p.reads, f.all()...)
	}
	// A source on standard input has its quoted headers in the current folder.
	if f.Own != "" && (f.Only == nil || slices.ContainsFunc(p.reads, func(path string) bool { return isWithin(path, f.Own) })) {
		p.dir = f.Own
	}
	for _, dir := range f.Include {
		p.args = append(p.args, "-I", dir)
	}
	for _, dir := range f.all() {
		p.hide(dir, true)
	}
}

// hide keeps a folder's name out of debug info and diagnostics, since those travel in links, and if asked out of __FILE__.
func (p *process) hide(dir string, inMacros bool) {
	if dir == "/" || slices.Contains(p.hidden, dir+"/") {
		return
	}
	p.hidden = append(p.hidden, dir+"/")
	prefix, _, _ := strings.Cut(dir+"/", "=") // which the flags cannot spell
	p.args = append(p.args, "-fdebug-prefix-map="+prefix+"=")
	if inMacros {
		p.args = append(p.args, "-fmacro-prefix-map="+prefix+"=")
	}
}

func (p *process) withoutFolders(text string) string {
	for _, dir := range slices.SortedFunc(slices.Values(p.hidden), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, dir, "")
	}
	return text
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// overlayOf returns a pipe that describes a virtual file system with nothing but the given files and folders.
// Landlock would let __has_include tell which other files exist, and is not on every machine.
func overlayOf(paths []string) (*os.File, error) {
	var roots []map[string]string
	var kept []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		info, err := os.Stat(path)
		if err != nil || slices.ContainsFunc(kept, func(dir string) bool { return isWithin(path, dir) }) {
			continue
		}
		kind := "file"
		if info.IsDir() {
			kind = "directory-remap"
		}
		kept, roots = append(kept, path), append(roots, map[string]string{"type": kind, "name": path, "external-contents": path})
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer w.Close()
		// This fails only if clang has ended, which is then what gets reported.
		_ = json.NewEncoder(w).Encode(map[string]any{"version": 0, "use-external-names": false, "fallthrough": false, "roots": roots})
	}()
	return r, nil
}

var (
	dependency  = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// Headers returns the files of its Folders that a source includes. The result is never nil.
func (c *Clang) Headers(ctx context.Context, v Invocation, plan *Plan, text string, folders Folders) ([]string, error) {
	p, err := c.frontend(v, plan, text, folders, "")
	if err != nil {
		return nil, err
	}
	p.args = slices.DeleteFunc(p.args, func(arg string) bool { return strings.HasPrefix(arg, "-emit-llvm") })
	p.args = append(p.args, "-Eonly", "-w", "-MG", "-MT", "-", "-dependency-file", "-")
	out, err := c.run(ctx, p)
	if err != nil {
		return nil, err
	}
	headers := []string{}
	for _, name := range dependency.FindAllString(out.stdout, -1) {
		if name = makeEscapes.Replace(name); !filepath.IsAbs(name) {
			name = filepath.Join(folders.Own, name)
		}
		resolved, err := filepath.EvalSymlinks(name)
		if err == nil && slices.ContainsFunc(folders.all(), func(dir string) bool { return isWithin(resolved, dir) }) {
			if info, err := os.Stat(resolved); err == nil && info.Mode().IsRegular() {
				headers = append(headers, filepath.Clean(name))
			}
		}
	}
	return headers, nil
}
