package probe

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func decodePacked(out *outcome, limits Limits) (*capture.Capture, error) {
	d := newDecoder(newReport(bytes.NewReader(out.report), limits.room()))
	d.packer = newPacker(nil)
	d.readAll()
	return d.finish(out, limits)
}

func TestPackedBlocksHaveRoomForEveryPhase(t *testing.T) {
	if len(blockPhases{}) != len(capture.Phases()) {
		t.Errorf("room for %d of %d phases", len(blockPhases{}), len(capture.Phases()))
	}
}

func TestEveryFieldOfADiagnosticIsPutAside(t *testing.T) {
	if kept, all := len(fieldsOf(&capture.Diagnostic{})), reflect.TypeFor[capture.Diagnostic]().NumField(); kept != all {
		t.Errorf("%d of %d fields are kept", kept, all)
	}
}

func TestAPackedTextIsMadeOnceWhileItIsInUse(t *testing.T) {
	c, err := newProbe(t, testConfig(t)).CapturePacked(t.Context(), []byte(knownInput), x86, nil)
	if err != nil {
		t.Fatal(err)
	}
	f := c.Functions[0]
	text := f.Text(f.Stage("prologepilog"))
	runtime.GC()
	if again := f.Text(f.Stage("prologepilog")); text == "" || unsafe.StringData(again) != unsafe.StringData(text) {
		t.Errorf("a text of %d bytes was made again", len(text))
	}
}

func TestALargeCompilePacksSmallAndUnpacksWhole(t *testing.T) {
	var source strings.Builder
	for i := range 150 {
		fmt.Fprintf(&source, "define float @f%d(float %%x, i1 %%c) {\n br i1 %%c, label %%a, label %%b\na:\n %%q = fdiv float %d.0, %%x\n ret float %%q\nb:\n ret float %%x\n}\n", i, i+2)
	}
	config := testConfig(t)
	out, err := newProbe(t, config).run(t.Context(), job{kind: "compile", stdin: []byte(source.String()), flags: []string{"-mtriple=amdgcn"}, limits: config.Limits})
	if err != nil {
		t.Fatal(err)
	}
	want, err1 := decodeCapture(out, config.Limits)
	packed, err2 := decodePacked(out, config.Limits)
	if err1 != nil || err2 != nil || want.Status != capture.OK || len(out.report) < 5*frameSize {
		t.Fatal(err1, err2, len(out.report))
	}
	if size := PackedSize(packed); size == 0 || size > len(out.report)/4 {
		t.Errorf("a report of %d bytes is kept in %d", len(out.report), size)
	}
	for range 2 { // A collection drops what the first reading decoded.
		if !reflect.DeepEqual(packed.Unpacked(), want) {
			t.Fatal("the unpacked Capture is another")
		}
		runtime.GC()
	}
	for i, stage := range packed.Function("f70").Stages {
		whole := want.Function("f70").Stages[i]
		if packed.Function("f70").Text(stage) != want.Function("f70").Text(whole) {
			t.Errorf("%s has another text", stage.Name)
		}
		runtime.GC() // so that each phase is the first that is asked for
		for block := -1; block < 9; block++ {
			if !reflect.DeepEqual(stage.DAG(block), whole.DAG(block)) {
				t.Errorf("%s has another DAG for block %d", stage.Name, block)
			}
		}
	}
}
