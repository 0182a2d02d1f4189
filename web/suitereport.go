package web

import (
	"context"
	"errors"
	"io"

	"github.com/isel-explorer/isel-explorer/compiler/suite"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// SuiteMarkdown returns a suite's summary as a review comment.
func SuiteMarkdown(h suite.Header, s *suite.Summary) string { return comment.Suite(h, s) }

// WriteSuiteHTML summarizes results as one page that needs no network. It writes each run's rows as they come.
func WriteSuiteHTML(ctx context.Context, w io.Writer, results suite.Results, each func(*suite.Run, *suite.Tally) error) (*suite.Summary, error) {
	if err := views.SuiteFileStart().Render(ctx, w); err != nil {
		return nil, err
	}
	summary, err := suite.Summarize(ctx, results, func(run *suite.Run, tally *suite.Tally) (err error) {
		if rows := views.SuiteRunOf(results.Header(), run); rows.Rows != nil {
			err = views.SuiteFileRun(rows).Render(ctx, w)
		}
		return errors.Join(err, each(run, tally))
	})
	if err != nil {
		return nil, err
	}
	return summary, views.SuiteFileEnd(views.SuiteReport{Header: results.Header(), Summary: summary}).Render(ctx, w)
}

// What PatchMarkdown is told of each test.
type (
	TouchedTest   = comment.TouchedTest
	RunDifference = comment.RunDifference
)

// PatchMarkdown returns one review comment on the tests that a patch touches.
func PatchMarkdown(tests []TouchedTest) string { return comment.Patch(tests) }
