package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// A soakClient speaks the page's protocol, and keeps the panes that a page would have.
type soakClient struct {
	id     int
	conn   *websocket.Conn
	seq    int
	panes  map[string]string
	random *rand.Rand
	base   map[string]any // the input before, which a page compares with
}

func dialSoakClient(ctx context.Context, addr string, id int) (*soakClient, error) {
	// Limits are per address, and each client stands for another user.
	from := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(2+id))}}
	conn, response, err := (&websocket.Dialer{NetDialContext: from.DialContext}).DialContext(ctx, "ws://"+addr+"/ws", nil)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	return &soakClient{id: id, conn: conn, panes: map[string]string{}, random: rand.New(rand.NewPCG(1, uint64(id)))}, nil
}

// An edit's mark is in its function's name and in a constant: 77, the client, and the edit.
var soakMark = regexp.MustCompile(`(?:soak|Constant:i32&lt;)77(\d\d)(\d{4})`)

func (c *soakClient) mark(edit int) string { return fmt.Sprintf("77%02d%04d", c.id, edit) }

// input has a random shape, so that layouts are seldom cached.
func (c *soakClient) input(mark string, crashing bool) map[string]any {
	source := fmt.Sprintf("define i32 @soak%s(i32 %%a, i32 %%v0) {\n", mark)
	steps := 3 + c.random.IntN(5)
	for i := range steps {
		operand := []string{"%a", "%v0"}[c.random.IntN(2)]
		source += fmt.Sprintf("  %%v%d = %s i32 %%v%d, %s\n", i+1, []string{"mul", "lshr", "add", "shl"}[i%2+2*c.random.IntN(2)], i, operand)
	}
	if crashing {
		source += "  call void @llvm.amdgcn.buffer.wbinvl1()\n" // LLVM 22 selects it for gfx1100, and cannot encode it
	}
	source += fmt.Sprintf("  %%r = xor i32 %%v%d, %s\n  ret i32 %%r\n}\n", steps, mark)
	return map[string]any{"source": source, "llvm": "22", "triple": "amdgcn", "cpu": "gfx1100"}
}

func (c *soakClient) send(input map[string]any) error {
	c.seq++
	comparison, sources := map[string]any{}, []any{input["source"]}
	if c.base != nil {
		comparison["base"], sources = c.base, append(sources, c.base["source"])
	}
	state := map[string]any{"version": 1, "input": input, "compare": comparison, "view": map[string]any{"stage": "combined"}}
	return c.conn.WriteJSON(map[string]any{"seq": c.seq, "state": state, "sources": sources})
}

// receive reads until the latest update is answered, and checks that no reply holds another client's text.
func (c *soakClient) receive() (failure string, err error) {
	if err := c.conn.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return "", err
	}
	for {
		var r struct {
			Seq    int
			Done   bool
			Panes  map[string][]string
			Result struct{ Failure struct{ Message string } }
		}
		if err := c.conn.ReadJSON(&r); err != nil {
			return "", err
		}
		for id, parts := range r.Panes {
			c.panes[id] = parts[0] // the panes that are checked have one part
			for _, mark := range soakMark.FindAllStringSubmatch(strings.Join(parts, ""), -1) {
				if owner, _ := strconv.Atoi(mark[1]); owner != c.id {
					return "", fmt.Errorf("the pane %s holds %s, of client %d", id, mark[0], owner)
				}
			}
		}
		if r.Seq != c.seq {
			continue
		}
		failure += r.Result.Failure.Message
		if r.Done {
			return failure, nil
		}
	}
}

// The ways in which an edit may end.
const (
	drawn       = "drawn"
	crashed     = "drawn, with LLVM's crash"
	lostCompile = "told that its compile was killed"
	lostLayout  = "told that its layout was killed"
)

// edit sends one edit and judges the answer. Every fifth overtakes a draft, and every tenth crashes LLVM.
func (c *soakClient) edit(n int) (ending string, err error) {
	if n%5 == 2 {
		if err := c.send(c.input(c.mark(9999), false)); err != nil {
			return "", err
		}
	}
	mark, crashing := c.mark(n), (n+c.id)%10 == 3
	input := c.input(mark, crashing)
	if err := c.send(input); err != nil {
		return "", err
	}
	failure, err := c.receive()
	if err != nil {
		return "", err
	}
	c.base = input
	shown := c.panes["canvas"] + c.panes["notices"]
	switch {
	case strings.Contains(failure, "SIGKILL"), strings.Contains(c.panes["notices"], "ended unexpectedly") && !strings.Contains(shown, mark):
		return lostCompile, nil
	case crashing != strings.Contains(failure, "SIGSEGV"), !crashing && failure != "":
		return "", fmt.Errorf("the failure is %q; a crash was due: %v", failure, crashing)
	case strings.Contains(shown, "the layout worker"):
		return lostLayout, nil
	case !strings.Contains(c.panes["canvas"], "Constant:i32&lt;"+mark) || !strings.Contains(c.panes["place"], "soak"+mark):
		return "", fmt.Errorf("the page is not of %s:\n%.500s\n%.1000s\n%.1000s", mark, c.panes["place"], c.panes["notices"], c.panes["canvas"])
	case crashing:
		return crashed, nil
	}
	return drawn, nil
}
