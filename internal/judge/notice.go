package judge

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/terms"
)

// A notice is what a server shows in place of a page: an error, a word about maintenance, a request to sign in.
//
// Many pages that turn into the same text need no table of words. One page alone does, since nothing else tells
// "Members only" under its heading from an article that was cut short.

// longestNotice is the most phrases that a notice has. A longer text that mentions an error is an article.
const longestNotice = 80

// noticeWords has a row for each language. A word matches at the start of a word, so "error" finds "errors".
var noticeWords = []string{
	"error, exception, failed, failure, went wrong, unavailable, not available, not found, timed out, timeout, " +
		"maintenance, back soon, back shortly, try again, too many, rate limit, quota, overloaded, suspended, " +
		"denied, forbidden, unauthorized, unauthenticated, not allowed, blocked, expired, captcha, your browser, " +
		"just a moment, are human, sign in, signin, log in, login, subscrib, members only, paywall, premium, " +
		"continue reading, read on",
	"fehler, wartung, nicht verfügbar, nicht gefunden, verweigert, gesperrt, anmelden, einloggen, abonn, weiterlesen",
	"erreur, indisponible, introuvable, refusé, réessayer, connectez, se connecter",
	"mantenimiento, no disponible, no encontrad, denegado, inicia sesión, iniciar sesión, suscr",
	"errore, manutenzione, non disponibile, non trovat, negato, accedi, abbona",
	"erro interno, um erro, manutenção, indisponível, não encontrad, negado, assinante",
	"foutmelding, onderhoud, niet beschikbaar, niet gevonden, geweigerd, inloggen",
	"błąd, przerwa techniczna, niedostępn, nie znaleziono, zaloguj",
	"ошибка, технические работы, недоступ, не найден, запрещен, войдите, подписк",
	"hata oluştu, bakım, bulunamadı, giriş yap",
	"エラー, メンテナンス, 見つかりません, ログイン, 会員限定",
	"错误, 錯誤, 维护, 維護, 未找到, 登录, 登入, 订阅",
	"오류, 점검, 로그인",
}

// outageWords are those of a notice that will pass. "Not found" and "Members only" may stand for good.
var outageWords = []string{
	"for maintenance, under maintenance, undergoing maintenance, scheduled maintenance, maintenance mode, " +
		"back soon, back shortly, right back, try again later, temporarily unavailable, service unavailable, " +
		"too many requests, rate limit exceeded, database connection, checking your browser, just a moment, " +
		"are human, not a robot, been blocked, unusual traffic",
	"wartungsarbeiten, wartungsmodus, später erneut, bald zurück",
	"en maintenance, réessayer plus tard, temporairement indisponible",
	"en mantenimiento, inténtalo más tarde, volvemos pronto",
	"in manutenzione, riprova più tardi",
	"em manutenção, tente novamente mais tarde",
	"in onderhoud, later opnieuw",
	"przerwa techniczna, prace konserwacyjne",
	"технические работы, временно недоступ",
	"bakımda, bakım çalışması",
	"メンテナンス中, 维护中, 維護中, 점검 중",
}

// spell returns a text as its terms, each after a space, so that words are found in any case and with any accents.
func spell(text string) string {
	return " " + strings.Join(slices.Collect(terms.Of(text)), " ")
}

var spelledNoticeWords, spelledOutageWords = spellAll(noticeWords), spellAll(outageWords)

func spellAll(rows []string) (spelled []string) {
	for _, row := range rows {
		for word := range strings.SplitSeq(row, ", ") {
			spelled = append(spelled, spell(word))
		}
	}
	return spelled
}

// tellsOfOutage reports whether a text is a notice that the site will have more to show later, or to a person.
func tellsOfOutage(lines []line) bool {
	text := spell(textOf(lines))
	hasWord := func(word string) bool { return strings.Contains(text, word) }
	return len(phrasesOf(lines...)) <= longestNotice && slices.ContainsFunc(spelledOutageWords, hasWord)
}

// gainedNoticeWord reports whether a text has a notice word that an earlier one lacks.
func gainedNoticeWord(before, now string) bool {
	before, now = spell(before), spell(now)
	return slices.ContainsFunc(spelledNoticeWords, func(word string) bool {
		return strings.Contains(now, word) && !strings.Contains(before, word)
	})
}
