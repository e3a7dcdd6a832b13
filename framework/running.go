package framework

import (
	"context"

	"github.com/masugata-dev/masugata/internal/pipeline"
)

// Attach adds an image, a sound or a file to the result of the running call.
// Its media type must be listed in Attaches. A result takes 8 files and 4 MiB.
//
// Whatever is attached counts as untrusted. Text is marked, cleaned and cut like
// any other. Nothing can clean what is inside an image or a compressed file.
func Attach(ctx context.Context, mediaType string, data []byte) error {
	return pipeline.Attach(ctx, mediaType, data)
}

// Progressf tells the client how far the running call is, if it asked to be
// told. A total of 0 is unknown. The format and its arguments are as for [Errorf].
//
// A report is dropped unless done has grown, and past 20 a second.
func Progressf(ctx context.Context, done, total int, format constant, args ...any) {
	pipeline.Progress(ctx, done, total, string(format), args)
}
