package web

import (
	"crypto/rand"
	"net/http"

	"github.com/a-h/templ"
)

const policyHeader = "Content-Security-Policy"

// basePolicy lets a page load only the server's own files.
const basePolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; frame-src 'self'; base-uri 'none'; form-action 'self'"

// withPolicy sets the headers that every reply has. The nonce is for the styles that the editor makes.
func withPolicy(w http.ResponseWriter, r *http.Request) *http.Request {
	nonce := rand.Text()
	h := w.Header()
	h.Set(policyHeader, basePolicy+"; style-src 'self' 'nonce-"+nonce+"'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	return r.WithContext(templ.WithNonce(r.Context(), nonce))
}

// allowFraming is for the panel alone, which can change nothing.
func allowFraming(w http.ResponseWriter) {
	w.Header().Set(policyHeader, basePolicy+"; style-src 'self'")
	w.Header().Del("X-Frame-Options")
}

// isolate is for documents that carry their own styles and code. They get an origin of their own.
func isolate(w http.ResponseWriter) {
	w.Header().Set(policyHeader, "sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox; default-src 'none'; "+
		"script-src data: 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'none'")
}
