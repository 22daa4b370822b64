package jobs

import (
	"context"
	"reflect"

	"duan/internal/files"
	"duan/internal/files/orders"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/conversions"
)

// ordersMemory is what a sheet of orders holds at most, beyond a few batches.
const ordersMemory = 64 << 20

var noteOrdersCutShort = fault.DefineNote("orders-cut-short",
	"The work was cut short. Check the sheet again and store it: no order is counted twice.")

// OrdersJob is what a job of the kind Orders has besides.
type OrdersJob struct {
	Options orders.Options
	// Campaign is the page that the sheet was dropped on, and OwnerID whose that is.
	Campaign string
	OwnerID  link.Owner
	// Summary is that of the last check or run, if it reached its end.
	Summary *orders.Summary
}

func (m *Manager) addOrders(actor accounts.Actor, j *job, upload Upload) error {
	var owner link.Owner
	if upload.Owner != "" {
		// The service refuses an owner that is unknown, or not the actor's to change.
		owner, _ = m.accounts.Owner(context.Background(), upload.Owner)
	}
	m.update(func() {
		j.Orders = OrdersJob{Campaign: upload.Campaign, OwnerID: owner, Options: orders.Options{Owner: upload.Owner}}
	})
	return m.ReadOrders(actor, j.id, orders.Options{DateOptions: parse.DateOptions{Zone: upload.Zone}}, false)
}

// ReadOrders has a sheet of orders checked. With store, it has the sheet stored instead, provided
// that these options are the ones that were checked.
func (m *Manager) ReadOrders(actor accounts.Actor, id string, options orders.Options, store bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.findLocked(actor, id)
	if err != nil || j.Kind != Orders {
		return errNoSuchJob.New()
	}
	actor = m.worker(j, actor)
	if err := mayRun(actor, Orders); err != nil {
		return err
	}
	if j.Busy() || m.closed {
		return errJobBusy.New()
	}
	options.Owner = j.Orders.Options.Owner
	if store && j.State == Ready && reflect.DeepEqual(options, j.Orders.Options) {
		j.State = Running
	} else {
		j.State = Reading
	}
	j.Orders.Options, j.Orders.Summary = options, nil
	j.Options.Options = options.Options // An erasure reads the file with these.
	m.start(&work{m: m, j: j, backend: backend{m, actor, id}})
	return nil
}

func (b backend) recordConversions(ctx context.Context, batch conversions.Batch) ([]conversions.Result, error) {
	return b.m.conversions.Record(ctx, b.current(), batch)
}

func (w *work) checkOrders(ctx context.Context, job Job, file sheet.File) error {
	s, err := w.openCheckedOrders(ctx, job, file)
	if err == nil {
		s.Close()
	}
	return err
}

// openCheckedOrders returns a sheet that has passed its check.
func (w *work) openCheckedOrders(ctx context.Context, job Job, file sheet.File) (*orders.Sheet, error) {
	s, err := orders.Open(ctx, file, job.Orders.Options, w.m.now())
	if err != nil {
		return nil, err
	}
	s.Memory = ordersMemory + sheet.MostMemory(file)
	summary, err := s.Check(ctx, w.backend.recordConversions, w.watcher())
	if err == nil {
		w.found(s.Findings, new(files.Review))
		w.m.update(func() { w.j.Orders.Summary = &summary })
		err = summary.Refusal()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// storeOrders checks again first, since other orders may have been stored since.
func (w *work) storeOrders(ctx context.Context, job Job, file sheet.File) (Result, error) {
	s, err := w.openCheckedOrders(ctx, job, file)
	if err != nil {
		return Result{}, err
	}
	defer s.Close()
	w.m.update(func() { w.j.Remarks = nil })
	summary, err := s.Store(ctx, w.backend.recordConversions, w.watcher())
	w.m.update(func() { w.j.Orders.Summary = &summary })
	return Result{}, err
}
