package llcflags

import "testing"

func TestFlagsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                   "",
		"-O1 -o - -o /dev/null --o=-":        "-O1",
		"-o out.s a.ll -march=x86-64":        "-o out.s a.ll -march=x86-64",
		"-target-abi lp64d -mattr -c":        "-target-abi lp64d -mattr -c",
		"llc -global-isel a.ll -o a.s":       "-global-isel",
		"$ ~/build/bin/llc-19 -O1 < a.ll -x": "-O1 -x",
		`; RUN: not llc -O1 \ ; RUN: -filetype=obj %s 2>&1 | FileCheck %s`:     "-O1",
		"0. Program arguments: /opt/bin/llc -o /app/output.s -O3 <source>":     "-O3",
		"–mcpu=“fiji”\u00a0—O1":                                                "-mcpu=fiji -O1",
		"-mllvm -misched=shuffle -mllvm=-a -Xclang -target-feature -Xclang -b": "-misched=shuffle -a -mattr=-b",
		"--target=aarch64 -fPIC":                                               "-mtriple=aarch64 -relocation-model=pic",
		"-target riscv64 -march=rv64gcv_zba_zvl256b -mabi=lp64d":               "-mtriple=riscv64 -march=riscv64 -mattr=+m,+a,+f,+d,+zicsr,+zifencei,+c,+v,+zba,+zvl256b -target-abi=lp64d",
		"--offload-arch=gfx90a:sramecc-:xnack+":                                "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -mattr=-sramecc,+xnack",
		"-mtriple=amdgcn-amd-amdpal --offload-arch=gfx1100":                    "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1100",
		"-mcpu gfx90a:xnack":                                                   "-mcpu=gfx90a:xnack",
		"clang -S -O2 --target=x86_64 a.c -o a.s":                              "-O2 -mtriple=x86_64",
		"'-clang=--target=x86_64 -o -'":                                        "'-clang=--target=x86_64 -o -'",
	} {
		if got, err := ReadTyped(typed); err != nil || Join(got) != want {
			t.Errorf("%s:\n got %s, %v\nwant %s", typed, Join(got), err, want)
		}
	}
	for _, typed := range []string{"llc -mcpu=$CPU a.ll", "llc -mcpu='fiji", "-a=b|c"} {
		if got, err := ReadTyped(typed); err == nil {
			t.Errorf("%s: got %q", typed, got)
		}
	}
}
