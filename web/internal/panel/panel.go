package panel

import (
	"context"
	"io"

	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
)

func WriteFile(context.Context, io.Writer, *viz.Renderer, *links.Record, string) error { return nil }
