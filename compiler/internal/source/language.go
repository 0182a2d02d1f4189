package source

import (
	"regexp"
	"strings"
)

// The languages of source code, as clang's -x spells them.
const (
	LangC         = "c"
	LangCXX       = "c++"
	LangOpenCL    = "cl"
	LangOpenCLCXX = "clcpp"
	LangHIP       = "hip"
)

var (
	// IR and MIR have an @ or a % in nearly every line, and their comments have a space after the #.
	codeStart = regexp.MustCompile(`^(#\s*include\s*[<"]|#(define|if|ifdef|ifndef|pragma|embed|error)\b|// *(\$ )?clang(\+\+)?(-\d+)? +-|` +
		`(static|extern|inline|const|template|typedef|struct|class|union|enum|namespace|using|void|char|short|int|unsigned|long|float|double|__\w+|kernel)\b[^@%]*[({;<=]|` +
		`[A-Za-z_][\w:<>,]*[ *&]+[A-Za-z_][\w:]*\([^@%]*\)\s*(\{|$))`)

	codeCommentOrString = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"`)

	hipWords    = regexp.MustCompile(`\b(__global__|__device__)|<hip/|__attribute__ *\(\((global|device)\b`)
	openCLWords = regexp.MustCompile(`\b(__)?kernel\s+(void\b|__attribute)|#pragma OPENCL|\b(__)?(global|local|constant)\s+(const\s+|volatile\s+)*(u?(char|short|int|long)|half|float|double|void)\d*\b`)
	cxxWords    = regexp.MustCompile(`\w::[\w~]|\b(template\s*<|namespace\s+[\w{]|class\s+\w+\s*[:{;]|(public|private|protected):|\w+_cast\s*<|operator\s*[^\w\s;,)]|using\s+\w+\s*=|virtual\s|noexcept\b|extern\s+"")|#\s*include\s*<\w+>|[(,]\s*(const\s+)?\w+\s*&&?\s*\w+\s*,[^;{]*\)\s*\{|\(\s*const\s+\w+\s*&`)
)

// StartsCode reports whether a line, without its indentation, could only be C, C++, OpenCL or HIP.
func StartsCode(line string) bool { return codeStart.MatchString(line) }

// Language tells from its words which language a text of the kind C is in.
func Language(text string) string {
	code := codeCommentOrString.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, `"`) {
			return `""`
		}
		return " "
	})
	isCXX := cxxWords.MatchString(code)
	switch isOpenCL := openCLWords.MatchString(code); {
	case hipWords.MatchString(code):
		return LangHIP
	case isOpenCL && isCXX:
		return LangOpenCLCXX
	case isOpenCL:
		return LangOpenCL
	case isCXX:
		return LangCXX
	}
	return LangC
}
