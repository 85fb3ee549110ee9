package browser

import (
	"errors"
	"io"

	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/page"
)

// A PDF comes in pieces of this size, since a very large message wedges the pipe.
const pdfPiece = 1 << 20

// PDF prints the page with its backgrounds, on A4 unless its style names another paper.
func (w *Window) PDF(to io.Writer) error {
	printed, err := command(w, page.PrintToPDF, page.PrintToPDFParams{
		PaperWidth:              8.27,
		PaperHeight:             11.69,
		PreferCSSPageSize:       new(true),
		PrintBackground:         new(true),
		GenerateTaggedPDF:       new(true),
		GenerateDocumentOutline: new(true),
		TransferMode:            page.PrintToPDFTransferModeReturnAsStream,
	})
	if err != nil {
		return err
	}
	for piece := (cdpio.ReadResult{}); err == nil && !piece.EOF; {
		if piece, err = command(w, cdpio.Read, cdpio.ReadParams{Handle: printed.Stream, Size: pdfPiece}); err == nil {
			_, err = to.Write(piece.Data)
		}
	}
	_, closeErr := command(w, cdpio.Close, cdpio.CloseParams{Handle: printed.Stream})
	return errors.Join(err, closeErr)
}
