package e2e

import "testing"

// tapSocket records the guesses that follow the last update, and can hold updates back.
const tapSocket = `{
	const send = WebSocket.prototype.send;
	window.tap = {guesses: [], held: [], holding: false, answered: false};
	WebSocket.prototype.send = function (message) {
		if (!tap.socket) this.addEventListener("message", ({data}) => {
			const reply = JSON.parse(data);
			if (reply.seq !== tap.seq) return;
			if (reply.guess) tap.guesses.push(reply.guess.state);
			tap.answered ||= reply.done;
		});
		Object.assign(tap, {socket: this, seq: JSON.parse(message).seq, guesses: [], answered: false});
		if (tap.holding) tap.held.push(message);
		else send.call(this, message);
	};
	tap.release = () => { tap.holding = false; tap.held.splice(0).forEach(m => send.call(tap.socket, m)) };
}`

// withoutServer waits for a guess, acts while no update gets through, and checks that the real reply changes nothing.
func (p *tab) withoutServer(guess string, act func()) {
	p.t.Helper()
	const regions = "#pickers, #rail, #features, #changes, #figures, #right, " + stageRegion
	p.until(`tap.guesses.some(state => ` + guess + `)`)
	eval[any](p, `tap.holding = true`)
	act()
	guessed := p.text(regions) + p.text(currentTab)
	p.until(`tap.held.length`)
	eval[any](p, `tap.release()`)
	p.until(`tap.answered`)
	if real := p.text(regions) + p.text(currentTab); real != guessed {
		p.t.Fatalf("the guess showed:\n%s\nand the reply:\n%s", guessed, real)
	}
}

func TestTheNextViewsNeedNoRoundTrip(t *testing.T) {
	p := visit(t, serve(t, example("fma-f16.ll")).url)
	eval[any](p, tapSocket)
	p.flip("real-true16")
	p.sees(stageRegion, "V_FMAC_F16_fake16_e64")

	p.withoutServer(`!state.input.features.length`, func() { p.click("[type=checkbox][aria-label=real-true16]") })
	p.sees(".node.changed, .node.added", "V_FMAC_F16_t16_e64")
	p.withoutServer(`state.view.stage === "initial"`, func() { p.stage("initial") })
	p.sees(".node .heading", "fma")
	p.withoutServer(`state.view.stage === "combined"`, func() { p.press("j") })
	p.withoutServer(`state.view.stage === "asm"`, func() { p.press("5") })
	p.sees("#canvas .tok-opcode", "v_fma_f16")
}

func TestAGuessDoesNotOutliveAnEdit(t *testing.T) {
	p := visit(t, serve(t, example("fma-f16.ll")).url)
	eval[any](p, tapSocket)
	p.stage("initial")
	p.until(`tap.guesses.some(state => state.view.stage === "asm")`)
	eval[any](p, `tap.holding = true`)
	p.fill("IR", "define i32 @other(i32 %a) {\n  ret i32 %a\n}\n")
	eval[any](p, `document.querySelector("[data-stage=asm]").click()`)
	if p.count("#canvas .listing") > 0 {
		t.Fatal("it shows the assembly of the text before the edit")
	}
	eval[any](p, `tap.release()`)
	p.sees("#canvas .listing", "other:")
}
