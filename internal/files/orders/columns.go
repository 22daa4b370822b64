package orders

import (
	"regexp"
	"slices"
	"strings"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// What the columns of a sheet of orders hold.
const (
	Order       layout.Field = "order"
	Customer    layout.Field = "customer"
	Amount      layout.Field = "amount"
	Time        layout.Field = "time"
	Currency    layout.Field = "currency"
	Refund      layout.Field = "refund"
	Status      layout.Field = "status"
	Payment     layout.Field = "payment"
	CancelledAt layout.Field = "cancelled"
)

// headings has each field's usual headings, the most telling first.
var headings = map[layout.Field][]string{
	Order: strings.Fields(`ordernumber orderno ordernr orderid order ordername orderreference invoicenumber invoiceno invoice
		transactionid bestellnummer 订单号 订单编号 主订单编号 订单id 订单 单号 交易号 訂單號 訂單編號 訂單號碼 訂單 單號`),
	Customer: strings.Fields(`externalid customerid customernumber customerno userid memberid membernumber clientid buyerid
		kundennummer 客户id 客户编号 客户号 会员id 会员编号 会员号 会员卡号 用户id 用户编号 买家id 客戶id 客戶編號 會員id 會員編號 用戶id 顧客編號
		customer 客户 客戶 会员 會員 id email customeremail billingemail emailaddress 邮箱 電子郵件 信箱 phone mobile 手机号 手机 手機號碼 手機 买家会员名`),
	Amount: strings.Fields(`ordertotal grandtotal total totalprice totalamount ordertotalamount orderamount ordervalue amountpaid
		gesamtbetrag 实付金额 买家实际支付金额 买家实付金额 实付款 实收金额 支付金额 订单金额 订单总额 总金额 合计 實付金額 訂單金額 訂單總額 總金額 合計
		amount revenue value betrag 金额 金額 linetotal price`),
	Time: strings.Fields(`ordertime orderdate orderedat createdat created datecreated placedat purchasedate paidat datetime timestamp
		bestelldatum 下单时间 订单创建时间 创建时间 订单时间 下单日期 订单日期 付款时间 支付时间 下單時間 訂單時間 訂單日期 訂單成立日期 建立時間 付款時間
		date time datum 时间 日期 時間`),
	Currency: strings.Fields(`currency currencycode ordercurrency währung 币种 货币 幣別 幣種 貨幣`),
	Refund: strings.Fields(`refundedamount refundamount amountrefunded orderrefundamount totalrefunded refunded refund refunds
		退款金额 已退款金额 退款金額`),
	Status:      strings.Fields(`orderstatus status 订单状态 交易状态 状态 訂單狀態 狀態`),
	Payment:     strings.Fields(`financialstatus paymentstatus 支付状态 付款状态 付款狀態`),
	CancelledAt: strings.Fields(`cancelledat canceledat 取消时间 取消時間`),
}

// inBrackets ends a heading such as "Total (USD)".
var inBrackets = regexp.MustCompile(`[(（\[]([^()（）\[\]]*)[)）\]]\s*$`)

// netAmount is in the heading of totals that refunds have come off already.
var netAmount = regexp.MustCompile(`(?i)refund|\bnet\b|退款|净|淨`)

func keyOf(heading string) string { return parse.HeadingKey(inBrackets.ReplaceAllString(heading, "")) }

// choice is a field, with what the user has said of it.
type choice struct {
	field       layout.Field
	flag, named string
	// missing is nil for a column that the sheet can do without.
	missing *fault.Cause1[string]
}

func (o *Options) choices() []choice {
	otherStatuses := ""
	if o.StatusColumn != "" {
		otherStatuses = None
	}
	return []choice{
		{Order, "--order-column", o.OrderColumn, &errNoOrderColumn},
		{Customer, "--id-column", o.IDColumn, &errNoCustomerColumn},
		{Amount, "--amount-column", o.AmountColumn, &errNoAmountColumn},
		{Time, "--time-column", o.TimeColumn, &errNoTimeColumn},
		{field: Currency},
		{Refund, "--refund-column", o.RefundColumn, nil},
		{Status, "--status-column", o.StatusColumn, nil},
		{field: Payment, named: otherStatuses},
		{field: CancelledAt, named: otherStatuses},
	}
}

// arrange finds the header, and the column of each field.
func (o *Options) arrange(table sheet.Table) (*layout.Layout, error) {
	rows, err := layout.Sample(table)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, layout.MissingColumn{Err: files.ErrFileEmpty.New()}
	}
	header, doubt, err := layout.FindHeader(rows, o.likelyHeadings(rows), new(layout.HeaderHints))
	if err != nil {
		return nil, err
	}
	l := layout.New(rows, header, doubt)
	for _, c := range o.choices() {
		if c.named == "" || c.named == None && c.field != Order && c.field != Customer {
			continue
		}
		index, err := l.Find(c.flag, c.named)
		if err != nil {
			return nil, err
		}
		if err := l.Assign(c.field, index); err != nil {
			return nil, err
		}
	}
	for _, c := range o.choices() {
		if c.named != "" {
			continue
		}
		if err := guess(l, c, rows); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// likelyHeadings returns the user's names for columns, and the cells of the first rows that are usual headings.
func (o *Options) likelyHeadings(rows []*sheet.Row) (names []string) {
	const titleRows = 20
	for _, c := range o.choices() {
		if c.named != "" && c.named != None {
			names = append(names, c.named)
		}
		for _, row := range rows[:min(len(rows), titleRows)] {
			for _, cell := range row.Cells {
				if slices.Contains(headings[c.field], keyOf(cell.Text)) {
					names = append(names, cell.Text)
				}
			}
		}
	}
	return names
}

// guess gives a field the free column with the most telling heading.
func guess(l *layout.Layout, c choice, rows []*sheet.Row) error {
	keys := headings[c.field]
	switch {
	case c.field == Order:
		keys = slices.Concat(keys, namesOfOrders(l, rows), []string{"id"})
	case c.field == Customer && namesOfOrders(l, rows) != nil:
		// Shopify's Id is the order's.
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "id" })
	case c.field == Refund && netAmount.MatchString(l.Cell(l.Header, Amount).Text):
		return nil
	}
	for _, key := range keys {
		found := false
		for index, cell := range l.Header.Cells {
			if keyOf(cell.Text) != key || isUsed(l, index) {
				continue
			}
			if err := l.Assign(c.field, index); err != nil {
				return err
			}
			found = true
		}
		if found {
			return nil
		}
	}
	if c.missing != nil {
		return layout.MissingColumn{Err: c.missing.New(l.ListHeadings())}
	}
	return nil
}

func isUsed(l *layout.Layout, index int) bool {
	return slices.ContainsFunc(l.Used, func(c files.Column) bool { return c.Letter == sheet.ColumnName(index) })
}

// namesOfOrders returns the heading "name" if that column holds numbers such as #1001, as Shopify's does.
func namesOfOrders(l *layout.Layout, rows []*sheet.Row) []string {
	first := slices.IndexFunc(rows, l.IsData)
	if first >= 0 && strings.HasPrefix(rows[first].Cell(layout.HeadingIndex(l.Header, "name")).Text, "#") {
		return []string{"name"}
	}
	return nil
}
