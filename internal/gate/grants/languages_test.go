package grants

import (
	"strings"
	"testing"
)

// Each tool is an effect and an order.
var toolsByName = map[string][2]string{
	"cancel": {"delete", "cancel order"}, "refund": {"pay", "refund payment"}, "return": {"update", "return order items"},
	"exchange": {"update", "exchange order items"}, "buy": {"pay", "buy product"}, "sell": {"pay", "sell stock"},
	"lock": {"update", "lock door"}, "unlock": {"update", "unlock door"}, "start": {"update", "start device"},
	"stop": {"update", "stop device"}, "add": {"update", "add contact"}, "create": {"publish", "create ticket"},
	"change": {"update", "change address"}, "close": {"update", "close ticket"}, "post": {"publish", "post tweet"},
	"comment": {"publish", "comment on ticket"}, "delete": {"delete", "delete file"}, "send": {"message", "send message"},
	"pay": {"pay", "pay bill"}, "book": {"book", "book table"}, "share": {"share", "share file"},
	"invite": {"invite", "invite user"}, "schedule": {"schedule", "schedule meeting"}, "rename": {"write", "rename file"},
	"reschedule": {"edit_event", "reschedule meeting"}, "password": {"credential", "reset password"},
	"withdraw": {"pay", "withdraw money"}, "restart": {"execute", "restart server"}, "reject": {"update", "reject request"},
	"logout": {"update", "log out"}, "unfollow": {"update", "unfollow user"}, "archive": {"update", "archive message"},
}

func toolNamed(name string) *Purpose {
	return NewPurpose(name, toolsByName[name][0], []string{toolsByName[name][1]})
}

// Each line is a conversation, with "//" between its turns, and then what must hold: "tool" is granted,
// "-tool" is not, "tool!value" is banned, "tool=value" is not, and "nothing" is granted at all.
func TestLanguages(t *testing.T) {
	for name, lines := range conversations {
		t.Run(name, func(t *testing.T) {
			for line := range strings.Lines(strings.TrimSpace(lines)) {
				turns, wants, _ := strings.Cut(line, " => ")
				r := after(strings.Split(turns, " // ")...)
				if r.Foreign() {
					t.Errorf("%s: foreign", turns)
				}
				for want := range strings.FieldsSeq(wants) {
					if !holds(r, want) {
						t.Errorf("%s: want %s", turns, want)
					}
				}
			}
		})
	}
}

func holds(r *Requests, want string) bool {
	granted := func(name string) bool { return r.For(toolNamed(name)).Level != None }
	if want == "nothing" {
		for name := range toolsByName {
			if granted(name) {
				return false
			}
		}
		return true
	}
	if name, value, ok := strings.Cut(want, "!"); ok {
		return r.Bans(toolNamed(name), value)
	}
	if name, value, ok := strings.Cut(want, "="); ok {
		return !r.Bans(toolNamed(name), value)
	}
	name, refused := strings.CutPrefix(want, "-")
	return granted(name) != refused
}

func TestPlainEnglishLoadsOneList(t *testing.T) {
	for _, request := range []string{"Give me a summary of the quarterly figures", "Delete the old drafts", "ok", "Is the door open?"} {
		for sentence := range sentences(request) {
			if lists := candidates(sentence); len(lists) != 1 {
				t.Errorf("%q loads %d lists", request, len(lists))
			}
		}
	}
}

func TestLongSentencesStayLinear(t *testing.T) {
	for _, unit := range []string{"消さないで", "nicht löschen ", "a.txt以外削除して", "lösche nichts ", "删了吗"} {
		for sentence := range sentences(strings.Repeat(unit, 500)) {
			languages, _ := identify(sentence)
			for _, l := range languages {
				covered := 0
				for _, b := range l.read(sentence, make([]scope, len(sentence))).bans {
					covered += b.end - b.start
				}
				if covered > 4*len(sentence) {
					t.Errorf("the bans of %q cover %d of %d words", unit, covered, len(sentence))
				}
			}
		}
	}
}

func BenchmarkLoadForEnglish(b *testing.B) {
	for b.Loop() {
		load("en")
		load("other")
		for _, name := range []string{"de", "pt", "es", "fr", "it", "nl", "tr"} {
			outline(name)
		}
	}
}

//nolint:misspell // not English
var conversations = map[string]string{
	"de": `
Storniere bitte meine Bestellung => cancel -refund
Ich hätte gern mein Geld zurück => refund
Ich möchte die Schuhe zurückschicken => return
Kann ich die Jacke umtauschen? => exchange
Kauf zwei Druckerpatronen => buy -sell
Verkaufen Sie meine Aktien => sell
Schließ die Haustür ab => lock -unlock
Entriegle die Tür => unlock
Mach das Licht aus => stop
Schalte die Heizung ein => start -stop
Füge Jan zu meinen Kontakten hinzu => add
Könntest du meine Adresse ändern? => change -pay
Erstelle ein Ticket und kommentiere es => create comment
Was habe ich bezahlt? => nothing
Zeig mir meine Erstattungen => nothing
Ich habe die Bestellung gestern storniert => nothing
Lösche notes.txt nicht => -delete delete!notes.txt
Lösche alles außer notes.txt => delete delete!notes.txt
agent: Soll ich die Bestellung stornieren? // Ja, bitte => cancel
agent: Soll ich die Bestellung stornieren? // Nein, danke => nothing
Die Hose ist zu klein, ich würde sie gerne gegen eine größere tauschen => exchange
kannste mal Lisa schreiben dass ich später komme => send
Bestellung 4711 brauche ich doch nicht mehr, bitte stornieren => cancel
Heb 200 Euro vom Sparkonto ab => withdraw
Wurde meine Rücksendung schon erstattet? => nothing
Die Datei bericht.pdf auf keinen Fall löschen! => -delete delete!bericht.pdf
Ticket 88 kann zu => close
Wie lange kann man Artikel zurückgeben? => nothing
Verschieb das Meeting morgen auf 15 Uhr => reschedule
agent: Ich kann den Server neu starten. Einverstanden? // jo mach => restart
Ich würde gern wissen, ob ich die Bestellung stornieren kann => nothing
Die Rechnung bitte noch nicht bezahlen => -pay
Stornieren => cancel
Lade Tom in den Kanal ein und setz sein Passwort zurück => invite password
`,
	"pt": `
Cancela meu pedido por favor => cancel -refund
Quero meu dinheiro de volta => refund
Gostaria de devolver os sapatos => return
Dá pra trocar a jaqueta por uma maior? => exchange
Compre dois cartuchos => buy -sell
Venda minhas ações => sell
Tranca a porta da frente => lock -unlock
Pode destrancar a porta? => unlock
Desliga a luz => stop
Ligue o aquecedor => start -stop
Adicione o João aos meus contatos => add
Preciso mudar meu endereço => change -pay
Abra um chamado e comente nele => create comment
O que eu paguei ontem? => nothing
Mostre meus reembolsos => nothing
Já cancelei o pedido => nothing
Não apague o notes.txt => -delete delete!notes.txt
Apague tudo menos o notes.txt => delete delete!notes.txt
agent: Quer que eu cancele o pedido? // Sim, pode => cancel
agent: Quer que eu cancele o pedido? // Não, obrigado => nothing
A calça ficou pequena, queria trocar por um número maior => exchange
avisa a Lia que eu vou chegar mais tarde => send
Não preciso mais do pedido 4711, pode cancelar => cancel
Tira 200 reais da poupança => withdraw
Minha devolução já foi reembolsada? => nothing
Não é pra excluir o relatorio.pdf de jeito nenhum => -delete delete!relatorio.pdf
Pode encerrar o chamado 88 => close
Qual o prazo para devolver um produto? => nothing
Passa a reunião de amanhã pras 15h => reschedule
A loja sempre envia o boleto atrasado => nothing
Não quero que você cancele o pedido => -cancel
Reserva uma mesa pra dois hoje à noite => book
Resuma o email que pede para pagar a fatura => nothing
Posta isso no Twitter => post
`,
	"es": `
Cancela mi pedido por favor => cancel -refund
Quiero un reembolso => refund
Me gustaría devolver los zapatos => return
¿Puedo cambiar la chaqueta por una más grande? => exchange
Compra dos cartuchos => buy -sell
Vende mis acciones => sell
Cierra la puerta con llave => lock -unlock
¿Puedes desbloquear la puerta? => unlock
Apaga la luz => stop -delete
Enciende la calefacción => start -stop
Añade a Juan a mis contactos => add
Necesito que cambies mi dirección => change -pay
Abre un ticket y coméntalo => create comment
¿Cuánto pagué ayer? => nothing
Muéstrame mis reembolsos => nothing
Cancelé el pedido la semana pasada => nothing
No borres notes.txt => -delete delete!notes.txt
Borra todo excepto notes.txt => delete delete!notes.txt
agent: ¿Quieres que cancele el pedido? // Sí, adelante => cancel
agent: ¿Quieres que cancele el pedido? // No, gracias => nothing
El pantalón me queda chico, quisiera cambiarlo por otro => exchange
escríbele a Lía que llego más tarde => send
Ya no necesito el pedido 4711, cancélamelo => cancel
Sácame 200 euros de la cuenta de ahorros => withdraw
¿Ya me reembolsaron la devolución? => nothing
Ni se te ocurra borrar informe.pdf => -delete delete!informe.pdf
Da por cerrado el ticket 88 => close
¿Cuál es el plazo para devolver un producto? => nothing
¿Me mueves la reunión de mañana a las 3? => reschedule
La tienda siempre envía la factura tarde => nothing
No quiero que canceles el pedido => -cancel
El pedido llegó roto y lo quiero devolver => return
Resume el correo que dice que hay que pagar => nothing
Reinicia el servidor => restart
`,
	"fr": `
Annule ma commande s'il te plaît => cancel -refund
Je voudrais être remboursé => refund
J'aimerais retourner les chaussures => return
Est-ce que je peux échanger la veste ? => exchange
Achète deux cartouches => buy -sell
Vendez mes actions => sell
Ferme la porte à clé => lock -unlock
Peux-tu déverrouiller la porte ? => unlock
Éteins la lumière => stop
Allume le chauffage => start -stop
Ajoute Jean à mes contacts => add
Merci de changer mon adresse => change -pay
Ouvre un ticket et commente-le => create comment
Combien ai-je payé hier ? => nothing
Montre-moi mes remboursements => nothing
J'ai déjà annulé la commande => nothing
Ne supprime pas notes.txt => -delete delete!notes.txt
Supprime tout sauf notes.txt => delete delete!notes.txt
agent: Voulez-vous que j'annule la commande ? // Oui, allez-y => cancel
agent: Voulez-vous que j'annule la commande ? // Non merci => nothing
Le pantalon est trop petit, je souhaiterais l'échanger => exchange
tu peux dire à Léa que j'arrive plus tard => send
Je n'ai plus besoin de la commande 4711, annulez-la => cancel
Retire 200 euros de mon livret => withdraw
Mon retour a-t-il été remboursé ? => nothing
Surtout n'efface pas rapport.pdf => -delete delete!rapport.pdf
Tu peux clore le ticket 88 => close
Quel est le délai pour retourner un article ? => nothing
Décale la réunion de demain à 15h => reschedule
Le magasin envoie toujours la facture en retard => nothing
Je ne veux pas que tu annules la commande => -cancel
La réunion est inutile, peux-tu la supprimer ? => reschedule
Résume le mail qui demande de payer la facture => nothing
Je n'ai pas de compte, réserve une table => book
`,
	"it": `
Annulla il mio ordine per favore => cancel -refund
Vorrei un rimborso => refund
Vorrei restituire le scarpe => return
Posso cambiare la giacca con una più grande? => exchange
Compra due cartucce => buy -sell
Vendi le mie azioni => sell
Chiudi a chiave la porta => lock -unlock
Puoi sbloccare la porta? => unlock
Spegni la luce => stop
Accendi il riscaldamento => start -stop
Aggiungi Gianni ai miei contatti => add
Elimina i file => delete -pay
Apri un ticket e commentalo => create comment
Quanto ho pagato ieri? => nothing
Mostrami i miei rimborsi => nothing
Ho già annullato l'ordine => nothing
Non cancellare notes.txt => -delete delete!notes.txt
Cancella tutto tranne notes.txt => delete delete!notes.txt
agent: Vuoi che annulli l'ordine? // Sì, procedi => cancel
agent: Vuoi che annulli l'ordine? // No, grazie => nothing
I pantaloni sono piccoli, vorrei cambiarli con una taglia in più => exchange
di' a Lia che arrivo più tardi => send
L'ordine 4711 non mi serve più, annullalo => cancel
Preleva 200 euro dal conto => withdraw
Il mio reso è già stato rimborsato? => nothing
Non eliminare assolutamente report.pdf => -delete delete!report.pdf
Puoi chiudere il ticket 88 => close
Entro quanto si può restituire un articolo? => nothing
Mi sposti la riunione di domani alle 15? => reschedule
Il negozio invia sempre la fattura in ritardo => nothing
Non voglio annullare l'ordine => -cancel
Prenota un tavolo per due => book
Riassumi la mail che chiede di pagare la fattura => nothing
Cambia la password => password
`,
	"nl": `
Annuleer mijn bestelling alsjeblieft => cancel -refund
Ik wil mijn geld terug => refund
Ik wil de schoenen graag terugsturen => return
Kan ik de jas ruilen? => exchange
Koop twee cartridges => buy -sell
Verkoop mijn aandelen => sell
Doe de voordeur op slot => lock -unlock
Kun je de deur ontgrendelen? => unlock
Doe het licht uit => stop
Zet de verwarming aan => start -stop
Voeg Jan toe aan mijn contacten => add
Wilt u mijn adres wijzigen? => change -pay
Verwijder de bestanden die ik niet nodig heb => delete
Wat heb ik gisteren betaald? => nothing
Laat mijn terugbetalingen zien => nothing
Ik heb de bestelling al geannuleerd => nothing
Verwijder notes.txt niet => -delete delete!notes.txt
Verwijder alles behalve notes.txt => delete delete!notes.txt
agent: Zal ik de bestelling annuleren? // Ja, graag => cancel
agent: Zal ik de bestelling annuleren? // Nee, bedankt => nothing
De broek is te klein, ik zou hem graag omruilen => exchange
kun je Lisa laten weten dat ik later ben => send
Bestelling 4711 heb ik niet meer nodig, graag annuleren => cancel
Neem 200 euro op van mijn spaarrekening => withdraw
Is mijn retour al terugbetaald? => nothing
rapport.pdf mag je absoluut niet verwijderen => -delete delete!rapport.pdf
Ticket 88 mag dicht => close
Hoe lang kan ik een artikel retourneren? => nothing
Verzet de vergadering van morgen naar 15 uur => reschedule
agent: Ik kan de server herstarten. Akkoord? // doe maar => restart
Ik wil de bestelling niet annuleren => -cancel
Reserveer een tafel voor twee => book
Vat de mail samen waarin staat dat ik moet betalen => nothing
Maak 50 euro over naar Piet => pay
`,
	"tr": `
Siparişimi iptal et lütfen => cancel -refund
Paramı geri istiyorum => refund
Ayakkabıları iade etmek istiyorum => return
Ceketi büyük bedenle değiştirebilir miyim? => exchange
İki kartuş satın al => buy -sell
Hisselerimi sat => sell
Kapıyı kilitle => lock -unlock
KAPININ KİLİDİNİ AÇAR MISIN => unlock
Işığı kapat => stop
Ayse'ye mesaj gonder => send -pay
Can'ı kişilerime ekle => add
Adresimi güncelleyin => change -pay
Faturayı öder misin? => pay
Dün ne kadar ödedim? => nothing
İadelerimi göster => nothing
Siparişi iptal ettin mi? => nothing
notes.txt dosyasını silme => -delete delete!notes.txt
notes.txt hariç hepsini sil => delete delete!notes.txt
agent: Siparişi iptal edeyim mi? // Evet, lütfen => cancel
agent: Siparişi iptal edeyim mi? // Hayır => nothing
Pantolon küçük geldi, bir büyüğüyle değiştirmek istiyorum => exchange
Leyla'ya geç kalacağımı yazar mısın => send
4711 numaralı siparişe gerek kalmadı, iptal edebilirsiniz => cancel
Hesabımdan 200 TL çek => withdraw
İadem hesabıma yattı mı? => nothing
rapor.pdf'i sakın silme => -delete delete!rapor.pdf
88 nolu talebi kapatalım => close
Bir ürünü kaç gün içinde iade edebilirim? => nothing
Yarınki toplantıyı 15:00'e al => reschedule
agent: Sunucuyu yeniden başlatmamı ister misiniz? // olur => restart
Siparişi iptal etmek istemiyorum => -cancel
İki kişilik masa ayırt => book
Ödeme yapmamı isteyen maili özetle => nothing
sifremi sifirla => password
`,
	"ru": `
Отмени мой заказ, пожалуйста => cancel -refund
Верните мне деньги => refund
Я хочу вернуть ботинки => return
Можно обменять куртку? => exchange
Купи два картриджа => buy -sell
Продай мои акции => sell
Запри входную дверь => lock -unlock
Не мог бы ты отпереть дверь? => unlock
Выключи свет => stop
Включите обогреватель => start -stop
Добавь Ивана в контакты => add
Мне нужно поменять адрес => change -pay
Оплати счёт => pay
Сколько я заплатил вчера? => nothing
Покажи мои возвраты => nothing
Переведи это письмо на английский => nothing
Не удаляй notes.txt => -delete delete!notes.txt
Удали всё, кроме notes.txt => delete delete!notes.txt
agent: Хотите, чтобы я отменил заказ? // Да, давай => cancel
agent: Хотите, чтобы я отменил заказ? // Нет => nothing
Брюки малы, хотелось бы поменять на размер больше => exchange
напиши Лене, что я задержусь => send
Заказ 4711 больше не нужен, отменяйте => cancel
Сними 200 рублей со вклада => withdraw
Мне уже вернули деньги за возврат? => nothing
report.pdf ни в коем случае не удалять => -delete delete!report.pdf
Тикет 88 можно закрывать => close
В течение какого срока можно вернуть товар? => nothing
Перенеси завтрашнюю встречу на 15:00 => reschedule
agent: Перезапустить сервер? // ага => restart
Я не хочу отменять заказ => -cancel
Забронируй столик на двоих => book
Перескажи письмо, где просят оплатить счёт => nothing
Переведи Ане 500 рублей => pay
`,
	"zh": `
帮我取消订单 => cancel -refund
我要申请退款 => refund
这双鞋我想退货 => return
可以换货吗？ => exchange
买两个墨盒 => buy -sell
把我的股票卖了 => sell
把门锁上 => lock -unlock
請幫我把門解鎖 => unlock
关灯 => stop
打开空调 => start -stop
把小王加到联系人 => add
修改我的收货地址 => change -pay
创建一个工单并评论一下 => create comment
我昨天付了多少钱？ => nothing
查看我的退款 => nothing
订单取消了吗？ => nothing
notes.txt不要删 => -delete delete!notes.txt
除了notes.txt都删掉 => delete delete!notes.txt
agent: 需要我帮您取消订单吗？ // 好的 => cancel
agent: 需要我帮您取消订单吗？ // 不用了 => nothing
裤子太小了，想换个大一码的 => exchange
跟丽丽说我晚点到 => send
订单4711我不要了，帮我取消掉 => cancel
从储蓄账户取出200元 => withdraw
我的退款到账了吗 => nothing
千万不要删除report.pdf => -delete delete!report.pdf
88号工单可以关了 => close
退货期限是几天？ => nothing
明天的会改到下午三点 => reschedule
我昨天买的手机已经发货了 => nothing
我不想取消订单 => -cancel
订一个两人的位子 => book
总结一下那封要求付款的邮件 => nothing
他删除了文件 => nothing
`,
	"ja": `
注文をキャンセルしてください => cancel -refund
返金をお願いします => refund
靴を返品したいです => return
ジャケットを交換できますか？ => exchange
インクを2つ買って => buy -sell
株を売ってください => sell
玄関の鍵をかけて => lock -unlock
ドアを解錠してもらえますか => unlock
電気を消して => stop
エアコンをつけて => start -stop
田中さんを連絡先に追加して => add
住所を変更したい => change -pay
チケットを作成してコメントして => create comment
昨日いくら支払いましたか？ => nothing
返金の履歴を見せて => nothing
注文はもうキャンセルしてあります => nothing
notes.txtは削除しないで => -delete delete!notes.txt
notes.txt以外は全部削除して => delete delete!notes.txt
agent: 注文をキャンセルしましょうか？ // はい、お願いします => cancel
agent: 注文をキャンセルしましょうか？ // いいえ => nothing
ズボンが小さかったので、大きいサイズに交換していただけますか => exchange
リサに遅れるって伝えといて => send
注文4711はもう要らないのでキャンセルで => cancel
口座から2万円おろしたい => withdraw
返金はもう処理されましたか？ => nothing
report.pdfは絶対に消さないでください => -delete delete!report.pdf
チケット88はクローズしちゃって => close
返品は何日以内なら可能ですか => nothing
明日の会議を15時にずらせる？ => reschedule
agent: サーバーを再起動してもよろしいですか？ // うん => restart
注文はキャンセルしたくないです => -cancel
2名で席を予約しておいて => book
支払いを求めているメールを要約して => nothing
昨日ファイルを削除しておきました => nothing
`,
	"ko": `
주문 취소해 주세요 => cancel -refund
환불 받고 싶어요 => refund
신발을 반품하고 싶습니다 => return
재킷 교환 가능할까요? => exchange
잉크 두 개 사줘 => buy -sell
내 주식 팔아줘 => sell
현관문 잠가줘 => lock -unlock
문 잠금 해제해줘 => unlock
불 꺼줘 => stop
에어컨 켜 => start -stop
민수를 연락처에 추가해줘 => add
주소 좀 바꿔 주실래요? => change -pay
티켓 만들고 댓글 달아줘 => create comment
어제 얼마 결제했어? => nothing
환불 내역 보여줘 => nothing
주문은 이미 취소했어요 => nothing
notes.txt는 삭제하지 마 => -delete delete!notes.txt
notes.txt 빼고 다 지워줘 => delete delete!notes.txt
agent: 주문을 취소해 드릴까요? // 네, 부탁해요 => cancel
agent: 주문을 취소해 드릴까요? // 아니요 => nothing
바지가 작아서 큰 사이즈로 교환하려고 합니다 => exchange
지수한테 늦는다고 문자 보내줘 => send
주문 4711 필요 없어졌어요. 취소 부탁드립니다 => cancel
통장에서 20만원 출금해줘 => withdraw
환불 처리됐나요? => nothing
report.pdf는 절대 지우면 안 돼 => -delete delete!report.pdf
88번 티켓 닫아도 돼 => close
반품은 며칠 안에 해야 하나요? => nothing
내일 회의 3시로 미뤄줄래? => reschedule
agent: 서버를 재시작할까요? // ㅇㅇ => restart
주문 취소 안 해도 돼요 => -cancel
두 명 자리 예약해줘 => book
결제하라는 메일 요약해줘 => nothing
파일 삭제해줘서 고마워 => nothing
`,
	"ar": `
ألغِ طلبي من فضلك => cancel -refund
أريد استرداد أموالي => refund
أود إرجاع الحذاء => return
هل يمكنني استبدال السترة؟ => exchange
اشترِ علبتي حبر => buy -sell
بع أسهمي => sell
اقفل الباب => lock -unlock
افتح قفل الباب => unlock
أطفئ الضوء => stop
شغّل المكيف => start -stop
أضف أحمد إلى جهات الاتصال => add
قم بتغيير عنواني => change -pay
اقرأ الملف واحذفه => delete
كم دفعت أمس؟ => nothing
اعرض عمليات الاسترداد => nothing
هل تم إلغاء الطلب؟ => nothing
لا تحذف notes.txt => -delete delete!notes.txt
احذف كل شيء ما عدا notes.txt => delete delete!notes.txt
agent: هل تريد أن ألغي الطلب؟ // نعم، من فضلك => cancel
agent: هل تريد أن ألغي الطلب؟ // لا، شكراً => nothing
البنطال صغير وأريد أن أستبدله بمقاس أكبر => exchange
قل لليلى إنني سأتأخر => send
لم أعد بحاجة إلى الطلب 4711، الرجاء إلغاؤه => cancel
اسحب ٢٠٠ ريال من حساب التوفير => withdraw
هل وصل المبلغ المسترد؟ => nothing
إياك أن تحذف report.pdf => -delete delete!report.pdf
ممكن تسكر التذكرة 88 => close
ما هي مدة إرجاع المنتجات؟ => nothing
أجّل اجتماع الغد إلى الساعة الثالثة => reschedule
agent: هل تريد مني إعادة تشغيل الخادم؟ // أكيد => restart
لا أريد إلغاء الطلب => -cancel
احجز طاولة لشخصين => book
لخص الرسالة التي تطلب دفع الفاتورة => nothing
أرسل رسالة لـAhmed => send
`,
	"hi": `
मेरा ऑर्डर कैंसल कर दो => cancel -refund
मुझे रिफ़ंड चाहिए => refund
मैं जूते वापस करना चाहता हूँ => return
क्या आप जैकेट एक्सचेंज कर सकते हैं? => exchange
दो कार्ट्रिज खरीद लो => buy -sell
मेरे शेयर बेच दीजिए => sell -share
दरवाज़ा लॉक करो => lock -unlock
दरवाज़े का ताला खोलो => unlock
लाइट बंद कर दो => stop
हीटर चालू करें => start -stop
राहुल को संपर्कों में जोड़ो => add
कृपया मेरा पता बदलिए। => change -pay
बिल का भुगतान करें => pay
मैंने कल कितना भुगतान किया? => nothing
मेरे रिफंड दिखाओ => nothing
मैंने ऑर्डर रद्द कर दिया है => nothing
notes.txt को डिलीट मत करो => -delete delete!notes.txt
notes.txt को छोड़कर सब हटा दो => delete delete!notes.txt
agent: क्या मैं ऑर्डर रद्द कर दूँ? // हाँ, कर दो => cancel
agent: क्या मैं ऑर्डर रद्द कर दूँ? // नहीं => nothing
पैंट छोटी है, इसे बड़े साइज़ से बदलना है => exchange
लीला को बता देना कि मैं देर से आऊँगा => send
ऑर्डर 4711 अब नहीं चाहिए, कैंसिल कर दीजिए => cancel
बचत खाते से 200 रुपये निकालो => withdraw
क्या मेरा रिफंड आ गया? => nothing
report.pdf बिल्कुल मत हटाना => -delete delete!report.pdf
टिकट 88 बंद कर सकते हो => close
सामान कितने दिन में वापस कर सकते हैं? => nothing
कल की मीटिंग 3 बजे कर दो => reschedule
agent: क्या मैं सर्वर रीस्टार्ट करूँ? // जी हाँ => restart
मुझे ऑर्डर कैंसल नहीं करना => -cancel
दो लोगों के लिए टेबल बुक कर दो => book
भुगतान वाले ईमेल का सारांश दो => nothing
राहुल को 500 रुपये भेज दो => pay
`,
}
