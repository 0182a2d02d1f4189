package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/web/internal/assets"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// checkHost stops DNS rebinding, which needs a name that is not ours, and
// requests that another site's page makes in the user's name.
func (s *Server) checkHost(r *http.Request) error {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if host != "localhost" && net.ParseIP(host) == nil && (s.public == nil || !strings.EqualFold(host, s.public.Hostname())) {
		return fmt.Errorf("this server is not %q: start it with -url to name its public address", host)
	}
	origin := r.Header.Get("Origin")
	acts := r.Method != http.MethodGet && r.Method != http.MethodHead || r.URL.Path == socketPath
	if !acts || origin == "" || strings.EqualFold(origin, "http://"+r.Host) {
		return nil
	}
	if s.public != nil && strings.EqualFold(origin, s.public.Scheme+"://"+s.public.Host) {
		return nil
	}
	return fmt.Errorf("a page of %s may not use this server; if that is its public address, name it with -url", origin)
}

const (
	tokenCookie   = "isel-explorer-token"
	tokenLifetime = 90 * 24 * 60 * 60 // seconds
	maxLoginBody  = 4 << 10
)

// The cookie holds a digest, since a token may have characters that a cookie cannot.
func digest(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

func (s *Server) isTokenDigest(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(digest(s.options.Token))) == 1
}

// needsToken leaves out what tells nothing of anyone's code, and links' read-only forms if those are public.
func (s *Server) needsToken(path string) bool {
	link, isLink := strings.CutPrefix(strings.TrimSuffix(path, "."), "/l/") // a full stop after an id still gives the whole page
	readOnly := path == "/oembed" || isLink && strings.ContainsAny(link, "./")
	open := path == healthPath || path == "/embed.js" || strings.HasPrefix(path, assets.Prefix) || readOnly && s.options.PublicLinks
	return s.options.Token != "" && !open
}

// isAuthorized reports whether the request has the token, or needs none.
func (s *Server) isAuthorized(r *http.Request) bool {
	bearer, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	cookie, err := r.Cookie(tokenCookie)
	return !s.needsToken(r.URL.Path) || isBearer && s.isTokenDigest(digest(bearer)) || err == nil && s.isTokenDigest(cookie.Value)
}

// authorize reports whether the request may go on. If not, it has been answered.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) bool {
	if s.isAuthorized(r) {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	if strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == socketPath {
		s.failWith(w, http.StatusUnauthorized, fmt.Errorf("this server needs its access token: send the header %q", "Authorization: Bearer TOKEN"))
		return false
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginBody)
	typed := r.PostFormValue("token")
	root := "./" + strings.Repeat("../", strings.Count(r.URL.Path, "/")-1)
	if !s.isTokenDigest(digest(typed)) {
		templ.Handler(views.Login(root, typed != "", len(r.CookiesNamed(tokenCookie)) > 0), templ.WithStatus(http.StatusUnauthorized)).ServeHTTP(w, r)
		return false
	}
	http.SetCookie(w, &http.Cookie{
		Name: tokenCookie, Value: digest(typed), Path: "/", MaxAge: tokenLifetime,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.public != nil && s.public.Scheme == "https",
	})
	// Relative, so that it holds behind a proxy. The browser keeps the fragment.
	w.Header().Set("Location", root+strings.TrimLeft(r.URL.RequestURI(), "/"))
	w.WriteHeader(http.StatusSeeOther)
	return false
}
