package sheet

import (
	"io"
	"strings"
	"testing"
)

func TestALegacyEncodingIsReadRightOrRefusedWithItsFlag(t *testing.T) {
	for c, names := range map[*charset]string{
		gbk:     "张三 李四 王五 赵六 刘洋 陈静 杨帆 黄丽 周杰 吴敏 徐强 孙悦 马超 朱琳 胡军 郭靖",
		big5:    "陳怡君 林志明 黃淑芬 張家豪 李雅婷 王俊傑 吳美玲 劉建宏 蔡佳穎 楊宗翰 許雅惠 鄭文雄",
		western: "José Müller François Søren Zoë Ángel Björn Chloé Núñez Jürgen André João",
	} {
		text := "url,name\n"
		for count, name := range strings.Fields(names) {
			text += "https://example.com/offer," + name + "\n"
			saved, err := c.NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			decoded, err := Decode(File{ReaderAt: strings.NewReader(saved), Size: int64(len(saved))}, "")
			if err != nil {
				if count >= 8 || !strings.Contains(err.Error(), "--encoding") {
					t.Errorf("%d names in %s: %v", count+1, c.name, err)
				}
				continue
			}
			if got, _ := io.ReadAll(decoded); string(got) != text {
				t.Errorf("%d names in %s are read as %q", count+1, c.name, got)
			}
		}
	}
}
