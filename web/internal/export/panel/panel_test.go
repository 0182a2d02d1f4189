package panel

import (
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const threeBlocks = "; caf\xe9, in Latin-1\n" + `define i32 @f(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store volatile i32 1111, ptr %p
  ret i32 0
b:
  store volatile i32 2222, ptr %p
  ret i32 1
}
`

func fileOf(t *testing.T, view state.View, budget int) string {
	t.Helper()
	c, err := compiler.New(compiler.Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	renderer := viz.NewRenderer()
	defer renderer.Close()
	record := &links.Record{State: state.State{Input: state.InputOf([]byte(threeBlocks), state.Settings{Triple: "x86_64"}), View: view}}
	request, _ := record.State.Request(record.State.Input)
	if record.Capture, err = c.Capture(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	if err := writeWithin(t.Context(), &file, renderer, record, "", budget); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAFullFileKeepsTheLinkedBlockAndSaysWhichHadNoRoom(t *testing.T) {
	const first, second, noRoom = ">i32 2222<", ">i32 1111<", "This block had no room" // LLVM selects b before a
	whole, full := fileOf(t, state.View{}, fileBudget), fileOf(t, state.View{Block: 2}, 0)
	if !strings.Contains(whole, first) || !strings.Contains(whole, second) || strings.Contains(whole, noRoom) {
		t.Error("a file with room lacks a block")
	}
	if strings.Contains(full, first) || !strings.Contains(full, second) || !strings.Contains(full, noRoom) {
		t.Error("a full file has the wrong blocks")
	}
}

func TestTextThatIsNotUTF8IsShownAsText(t *testing.T) {
	if !strings.Contains(fileOf(t, state.View{}, fileBudget), "; caf\uFFFD, in Latin-1") {
		t.Error("the input is not shown")
	}
}
