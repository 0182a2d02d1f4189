package sandbox

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
)

var listedLibrary = regexp.MustCompile(`(?m)^\s*(?:\S+ => )?(/.*) \(0x[0-9a-f]+\)$`)

func (p *Program) findLibraries(ctx context.Context) error {
	// The loader finds $ORIGIN from the name that it is given.
	program, err := filepath.EvalSymlinks(p.path)
	if err != nil {
		return err
	}
	p.executable = []string{program}
	loader, err := loaderOf(program)
	if err != nil {
		return fmt.Errorf("%s is no ELF program, and the sandbox runs no script: name the program itself (%w)", p.path, err)
	}
	if loader == "" {
		return nil
	}
	p.executable = append(p.executable, loader)
	list := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, loader, append(args, "--list", program)...)
		cmd.Env = []string{}
		return cmd.CombinedOutput()
	}
	// /etc stays shut, unless a library is in a folder that only the loader's cache names.
	listing, err := list("--inhibit-cache")
	if err != nil {
		p.libraries = []string{"/etc/ld.so.cache"}
		if listing, err = list(); err != nil {
			return fmt.Errorf("%s does not load with an empty environment: %w: %s", p.path, err, bytes.TrimSpace(listing))
		}
	}
	for _, match := range listedLibrary.FindAllSubmatch(listing, -1) {
		p.libraries = append(p.libraries, string(match[1]))
	}
	return nil
}

// loaderOf returns "" for a static program.
func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return string(bytes.TrimRight(name, "\x00")), err
		}
	}
	return "", nil
}
