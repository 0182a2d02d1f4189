package main

import (
	"context"
	"errors"
)

func serve(context.Context, []string, streams) error {
	return errors.New("this build has no server")
}
