package jobs

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// trace is a short hash of a link's code, external id or destination, by which a
// file is found to hold the link.
type trace [8]byte

func traceOf(purpose string, owner link.Owner, text string) trace {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", purpose, owner, text))
	return trace(sum[:])
}

func linkTrace(ref link.Ref) trace { return traceOf("link", 0, ref.Domain+"/"+ref.Code) }

// cellTrace is that of a cell in one of an owner's files.
func cellTrace(owner link.Owner, text string) trace { return traceOf("cell", owner, text) }

// shortURLTrace returns the trace of a short URL, if the text is one of ours.
func (m *Manager) shortURLTrace(text string) (trace, bool) {
	ref, ours := m.links.RefOf(text)
	return linkTrace(ref), ours
}

// noteLinks adds to the list of the links that a job has made or read.
func (m *Manager) noteLinks(id string, shortURLs ...string) error {
	var data []byte
	for _, shortURL := range shortURLs {
		if t, ours := m.shortURLTrace(shortURL); ours {
			data = append(data, t[:]...)
		}
	}
	file, err := os.OpenFile(m.path(id, linksFile), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// holds reports whether a job's files hold any of some links. A job that has run to its end
// has listed its links. The cells of any other are read, since it may hold rows whose links
// were made in another way.
func (m *Manager) holds(ctx context.Context, j *job, erased map[trace]bool) (bool, error) {
	found, err := m.listsAny(j.id, erased)
	hasList := !errors.Is(err, fs.ErrNotExist)
	if hasList && (found || err != nil || j.Result != nil) {
		return found, err
	}
	for _, name := range []string{inputFile, outputFile} {
		found, err := m.hasCell(ctx, j, name, erased)
		if found || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return false, nil
}

func (m *Manager) listsAny(id string, erased map[trace]bool) (bool, error) {
	file, err := os.Open(m.path(id, linksFile))
	if err != nil {
		return false, err
	}
	defer file.Close()
	list := bufio.NewReader(file)
	for t := new(trace); ; {
		_, err := io.ReadFull(list, t[:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return false, nil
		}
		if err != nil || erased[*t] {
			return err == nil, err
		}
	}
}

// hasCell reads a file as far as it can be read as a sheet.
func (m *Manager) hasCell(ctx context.Context, j *job, name string, erased map[trace]bool) (bool, error) {
	content, err := os.Open(m.path(j.id, name))
	if err != nil {
		return false, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return false, err
	}
	file := sheet.File{ReaderAt: stoppable{ctx, content}, Name: j.Name, Size: info.Size(), Scratch: m.path(j.id, "")}
	memory := sheet.MostMemory(file)
	if err := m.readings.enter(ctx, 0, memory, func() {}); err != nil {
		return false, err
	}
	defer m.readings.leave(0, memory)
	table, err := sheet.Open(file, j.Options.Options)
	if err != nil {
		return false, ctx.Err()
	}
	defer table.Close()
	holder := m.accounts.Holder(cmp.Or(j.Orders.OwnerID, j.owner.ID)).ID
	for row, err := range table.Rows() {
		if err != nil {
			break
		}
		for _, cell := range row.Cells {
			if m.isErased(holder, cell, erased) {
				return true, nil
			}
		}
	}
	return false, ctx.Err()
}

func (m *Manager) isErased(holder link.Owner, cell sheet.Cell, erased map[trace]bool) bool {
	if erased[cellTrace(holder, cell.Text)] || cell.Value != "" && erased[cellTrace(holder, cell.Value)] {
		return true
	}
	if !sheet.MayBeURL(cell.URL()) {
		return false
	}
	if t, ours := m.shortURLTrace(cell.URL()); ours {
		return erased[t]
	}
	clean, err := link.CleanURL(cell.URL(), link.Schemes{"http", "https"})
	return err == nil && erased[cellTrace(holder, clean)]
}
