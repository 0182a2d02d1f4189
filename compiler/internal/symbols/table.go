// Package symbols names the functions of the probe, and so of LLVM, by their addresses.
package symbols

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"sync"
)

// A Table reads a program's symbols when it is first asked, and of their names only those that it is asked for.
// It is safe for concurrent use. A nil Table knows no function.
type Table struct {
	file *os.File

	mu        sync.Mutex
	index     *index
	functions map[uint32]Function // by their place in the index
}

// Open keeps the program open until the Table is collected, since the cache may remove a probe that is running.
func Open(program string) (*Table, error) {
	file, err := os.Open(program)
	if err != nil {
		return nil, err
	}
	return &Table{file: file, functions: map[uint32]Function{}}, nil
}

// At returns the function that holds an address. It is false for a shared library's code, or if the program has no symbols.
func (t *Table) At(address uint64) (Function, bool) {
	if t == nil {
		return Function{}, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.index == nil {
		t.index = readIndex(t.file)
	}
	at := t.index.find(address)
	if at == 0 {
		return Function{}, false
	}
	f, known := t.functions[at]
	if !known {
		f = FunctionOf(t.index.name(at))
		t.functions[at] = f
	}
	return f, f.Name != ""
}

// An index lists the functions that start in each page of code. Sorting them would take longer than a small compile.
type index struct {
	symbols []symbol // from 1
	pages   []uint32 // the first symbol of each
	names   io.ReaderAt
}

type symbol struct {
	start, size uint32
	name        uint32 // an offset in the string table
	next        uint32 // in the same page
}

const pageSize = 4096

// readIndex returns an empty index for a program that it cannot read.
func readIndex(program io.ReaderAt) *index {
	x := &index{}
	file, err := elf.NewFile(program)
	if err != nil || file.Class != elf.ELFCLASS64 {
		return x
	}
	table := file.SectionByType(elf.SHT_SYMTAB)
	if table == nil || int(table.Link) >= len(file.Sections) {
		return x
	}
	x.names = file.Sections[table.Link]
	x.symbols = make([]symbol, 1, 1+table.Size/elf.Sym64Size)
	// File.Symbols would read every name, which is most of the table.
	order, entries, buffer := file.ByteOrder, table.Open(), make([]byte, 4096*elf.Sym64Size)
	for err == nil {
		var filled int
		filled, err = io.ReadFull(entries, buffer)
		for entry := buffer[:filled]; len(entry) >= elf.Sym64Size; entry = entry[elf.Sym64Size:] {
			start, size := order.Uint64(entry[8:]), order.Uint64(entry[16:])
			if elf.ST_TYPE(entry[4]) == elf.STT_FUNC && size > 0 && start+size < 1<<32 {
				x.add(symbol{start: uint32(start), size: uint32(size), name: order.Uint32(entry)})
			}
		}
	}
	return x
}

func (x *index) add(s symbol) {
	page := int(s.start / pageSize)
	if last := int((s.start + s.size) / pageSize); last >= len(x.pages) {
		x.pages = append(x.pages, make([]uint32, last+1-len(x.pages))...)
	}
	s.next, x.pages[page] = x.pages[page], uint32(len(x.symbols))
	x.symbols = append(x.symbols, s)
}

// find returns 0 if no function holds the address.
func (x *index) find(address uint64) uint32 {
	if address/pageSize >= uint64(len(x.pages)) {
		return 0
	}
	for page, passedOne := int(address/pageSize), false; page >= 0 && !passedOne; page-- {
		for at := x.pages[page]; at != 0; at = x.symbols[at].next {
			if s := x.symbols[at]; uint64(s.start) <= address {
				if address < uint64(s.start+s.size) {
					return at
				}
				passedOne = true
			}
		}
	}
	return 0
}

func (x *index) name(at uint32) string {
	for size := 512; ; size *= 8 {
		buffer := make([]byte, size)
		filled, err := x.names.ReadAt(buffer, int64(x.symbols[at].name))
		if name, _, isWhole := bytes.Cut(buffer[:filled], []byte{0}); isWhole {
			return string(name)
		} else if err != nil {
			return ""
		}
	}
}
