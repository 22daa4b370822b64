package main

import "duan/internal/node/networks"

// operators lists, by their AS numbers, the networks that people seldom browse from.
//
// Left out on purpose, because they carry people: Akamai's, Cloudflare's and Fastly's edges (iCloud
// Private Relay and WARP), company gateways such as Zscaler, Netskope and Forcepoint, Google Fiber
// and Google Fi, and the hosters that mostly serve commercial VPNs, such as M247 and Datacamp.
var operators = []struct {
	name    string
	use     networks.Use
	numbers []int
}{
	{"Amazon", networks.DataCentre, []int{16509, 14618, 8987, 7224}},
	{"Microsoft", networks.DataCentre, []int{8075, 8069, 8070, 200517}},
	{"Google", networks.DataCentre, []int{15169, 396982, 394089, 19527, 43515}},
	{"Oracle", networks.DataCentre, []int{31898, 54253}},
	{"Alibaba", networks.DataCentre, []int{37963, 45102, 134963}},
	{"Tencent", networks.DataCentre, []int{45090, 132203, 133478}},
	{"Huawei", networks.DataCentre, []int{55990, 136907}},
	{"Baidu", networks.DataCentre, []int{38365, 55967}},
	{"Volcano Engine", networks.DataCentre, []int{137718}},
	{"JD", networks.DataCentre, []int{131486}},
	{"Kingsoft", networks.DataCentre, []int{59019}},
	{"UCloud", networks.DataCentre, []int{135377}},
	{"Meta", networks.DataCentre, []int{32934}},
	{"Salesforce", networks.DataCentre, []int{14340}},
	{"OVH", networks.DataCentre, []int{16276, 35540}},
	{"Hetzner", networks.DataCentre, []int{24940, 213230, 212317, 215859}},
	{"DigitalOcean", networks.DataCentre, []int{14061}},
	{"Vultr", networks.DataCentre, []int{20473}},
	{"Linode", networks.DataCentre, []int{63949}},
	{"Scaleway", networks.DataCentre, []int{12876}},
	{"Contabo", networks.DataCentre, []int{51167, 40021, 141995}},
	{"Leaseweb", networks.DataCentre, []int{60781, 28753, 395954, 7203, 30633, 396190, 32613}},
	{"Rackspace", networks.DataCentre, []int{33070, 19994, 15395, 27357}},
	{"IONOS", networks.DataCentre, []int{8560}},
	{"GoDaddy", networks.DataCentre, []int{26496, 398101}},
	{"Hostinger", networks.DataCentre, []int{47583}},
	{"Unified Layer", networks.DataCentre, []int{46606}},
	{"netcup", networks.DataCentre, []int{197540}},
	{"Sakura", networks.DataCentre, []int{7684, 9370, 9371}},
	{"Selectel", networks.DataCentre, []int{49505, 50340}},
	{"Yandex Cloud", networks.DataCentre, []int{200350}},
	{"Fortinet", networks.DataCentre, []int{40934}},
	{"Trend Micro", networks.DataCentre, []int{16880}},

	{"Proofpoint", networks.MailFilter, []int{26211, 52129, 22843, 13916}},
	{"Mimecast", networks.MailFilter, []int{30031, 37235, 42427, 39588, 397726, 136792, 60492, 208638, 33538}},
	{"Barracuda", networks.MailFilter, []int{15324}},
	{"Cisco IronPort", networks.MailFilter, []int{16417, 30238, 30215, 40427}},
	{"Retarus", networks.MailFilter, []int{48328}},
	{"Hornetsecurity", networks.MailFilter, []int{401943}},
}

func usesByNumber() map[int]networks.Use {
	uses := make(map[int]networks.Use)
	for _, operator := range operators {
		for _, number := range operator.numbers {
			uses[number] = operator.use
		}
	}
	return uses
}
