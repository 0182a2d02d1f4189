package live

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

const (
	writeTimeout = 20 * time.Second
	pingEvery    = 25 * time.Second // proxies drop idle connections after a minute
)

// A connection reads a page's updates, and sends it what it does not have yet.
type connection struct {
	socket     *websocket.Conn
	sources    []string   // of the last update; only read uses them
	sentHashes paneHashes // only the render under way uses them

	writing sync.Mutex

	telling sync.Mutex
	news    reply // not yet sent
	hasNews chan struct{}
}

func newConnection(socket *websocket.Conn) *connection {
	return &connection{socket: socket, sentHashes: paneHashes{}, hasNews: make(chan struct{}, 1)}
}

// read returns the next update. A long source comes ahead of it as a binary message,
// which spares both ends its JSON, and joins those that the update may refer to.
func (c *connection) read() (u update, err error) {
	const mostSources = 4 // two of the last update, and two new
	kind, message, err := c.socket.ReadMessage()
	for err == nil && kind == websocket.BinaryMessage && len(c.sources) < mostSources {
		c.sources = append(c.sources, string(message))
		kind, message, err = c.socket.ReadMessage()
	}
	if err == nil {
		err = json.Unmarshal(message, &u)
	}
	if err == nil {
		c.sources, err = u.fillSources(c.sources)
		u.Sources = nil // a second copy of each
	}
	return u, err
}

// keepAlive sends news and pings until ctx ends, and then closes the socket, which ends read.
func (c *connection) keepAlive(ctx context.Context) {
	defer c.socket.Close()
	ticks := time.Tick(pingEvery)
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.hasNews:
			c.send(c.takeNews())
		case <-ticks:
			if c.socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) != nil {
				return
			}
		}
	}
}

func (c *connection) announce(progress string) { c.tell(func(r *reply) { r.Progress = &progress }) }

// tell never waits for the page: news that it has not read yet is merged.
func (c *connection) tell(add func(*reply)) {
	c.telling.Lock()
	defer c.telling.Unlock()
	add(&c.news)
	select {
	case c.hasNews <- struct{}{}:
	default:
	}
}

func (c *connection) takeNews() reply {
	c.telling.Lock()
	defer c.telling.Unlock()
	news := c.news
	c.news = reply{}
	return news
}

// sendPanes sends a reply with those of the panes that changed, unless it would say nothing.
func (c *connection) sendPanes(ctx context.Context, r reply, panes []views.Pane) {
	changes, hashes, err := c.sentHashes.patchFor(ctx, panes)
	if err != nil || len(changes) == 0 && r.Result == nil && !r.Done {
		return
	}
	maps.Copy(c.sentHashes, hashes)
	r.Panes = changes
	c.send(r)
}

func (c *connection) send(r reply) {
	c.writing.Lock()
	defer c.writing.Unlock()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // which would double the size of HTML
	if encoder.Encode(r) != nil || c.socket.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || c.socket.WriteMessage(websocket.TextMessage, text.Bytes()) != nil {
		_ = c.socket.Close() // the browser connects again, and gets every pane
	}
}
