package geoip

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// chineseNames is a region's names, as MaxMind's layout has them.
type chineseNames struct {
	English     string `maxminddb:"en"`
	Simplified  string `maxminddb:"zh-CN"`
	Traditional string `maxminddb:"zh-TW"`
}

// regionNames is by English name.
type regionNames map[string]chineseNames

// ReadNames finds what the file calls its regions in Chinese. That takes seconds in a
// large file, and until then they have their English names.
func (db *DB) ReadNames(ctx context.Context) error {
	isChinese := func(language string) bool { return strings.HasPrefix(language, "zh") }
	if db == nil || !slices.ContainsFunc(db.reader.Metadata.Languages, isChinese) {
		return nil
	}
	all := make(regionNames)
	read := make(map[uintptr]bool)
	for record := range db.reader.Networks() {
		if read[record.Offset()] {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		read[record.Offset()] = true
		var names chineseNames
		if record.DecodePath(&names, "subdivisions", 0, "names") == nil && names.Simplified+names.Traditional != "" {
			all[names.English] = names
		}
	}
	db.regionNames.Store(&all)
	return nil
}

// RegionName returns a region's name for a reader of zh-Hans, zh-Hant or any other language.
func (db *DB) RegionName(region, language string) string {
	if db == nil || db.regionNames.Load() == nil {
		return region
	}
	names := (*db.regionNames.Load())[region]
	switch language {
	case "zh-Hans":
		return cmp.Or(names.Simplified, names.Traditional, region)
	case "zh-Hant":
		return cmp.Or(names.Traditional, names.Simplified, region)
	}
	return region
}
