//! What is known of each language. Each list is words with spaces between them.

use whatlang::Lang;

/// From ISO 639-3, which `whatlang` gives, to ISO 639-1. Latin and Esperanto are left out, as a
/// text taken for one of them is more likely to be something else.
pub(super) const CODES: &str = "afr=af amh=am ara=ar aze=az bel=be ben=bn bul=bg cat=ca ces=cs \
    cmn=zh cym=cy dan=da deu=de ell=el eng=en est=et fin=fi fra=fr guj=gu heb=he hin=hi hrv=hr \
    hun=hu hye=hy ind=id ita=it jpn=ja kan=kn kat=ka khm=km kor=ko lav=lv lit=lt mal=ml mar=mr \
    mkd=mk mya=my nep=ne nld=nl nob=nb ori=or pan=pa pes=fa pol=pl por=pt ron=ro rus=ru sin=si \
    slk=sk slv=sl spa=es srp=sr swe=sv tam=ta tel=te tgl=tl tha=th tuk=tk tur=tr ukr=uk urd=ur \
    uzb=uz vie=vi yid=yi";

/// Common in English, and in no language below.
pub(super) const ENGLISH: &str = "the and with that this these those you your it it's its are were \
    not now from have has been be should would could shall can can't don't doesn't didn't isn't \
    i'm i've i'll i'd what which when where why how there they them but or if into than then \
    only does did any both about after before still means done fixed added passes passed failed";

/// Words that are also English, or common names in code, are left out.
#[rustfmt::skip]
pub(super) const COMMON_WORDS: [(Lang, &str); 18] = [
    (Lang::Deu, "der die das den dem ein eine einen und oder ist sind nicht ich du sie wir es mit \
        für auf zu zum zur im von vom soll habe wurde wird alle noch jetzt auch aber dass bzw \
        fertig kann bitte kommt sich nach bei keine"),
    (Lang::Fra, "le la les un une des du de et ou est sont pas je j'ai tu vous nous il que qui \
        pour avec dans sur au aux ce cette c'est tous tout été à ne en veux-tu voulez-vous dois-je \
        mais maintenant là"),
    (Lang::Ita, "il lo la le gli un una di del della dei e è che non ho ha sono per con nel nella \
        al alla da tutti tutto vuoi ora anche ma questo questa stato stata fatto devo più si"),
    (Lang::Spa, "el la los las un una de del y es está están que con para por en se al lo su ya \
        todos todas todo quieres pero ahora este esta hay sí más listo muy ha"),
    (Lang::Por, "o os um uma de da dos das e é está estão que não com para por em na ao se já \
        todos todas quer você mas agora este esta foi são mais eu pronto devo"),
    (Lang::Cat, "el la els les un una de del és són que amb per en al ja tots totes vols però ara \
        aquest aquesta més"),
    (Lang::Nld, "de het een en zijn niet ik je jij wij met voor op te van dat die naar heb heeft \
        wil zal alle nu ook maar nog klaar wordt moet geen deze"),
    (Lang::Pol, "w z na nie się jest są że czy mam już oraz dla po od ale wszystkie chcesz teraz \
        został została zostały jak tego żebym gotowe"),
    (Lang::Ces, "v na se je jsou jsem že pro ale už všechny chcete chceš mám není byl byla bylo \
        nebo také nyní hotovo abych"),
    (Lang::Slk, "v na sa je sú som že ale už všetky chcete chceš mám nie bol bola bolo alebo aj \
        teraz hotovo aby"),
    (Lang::Swe, "och är att det en ett jag du inte på för med av som har alla vill ska nu den klar"),
    (Lang::Dan, "og er det en et jeg du ikke på med af som har alle vil skal nu den til færdig"),
    (Lang::Nob, "og er det en et jeg du ikke på med av som har alle vil skal nå den til ferdig å"),
    (Lang::Fin, "ja ei että se ovat olen oli kaikki nyt mutta myös tai kun haluatko tämä valmis"),
    (Lang::Ron, "și în de la este sunt nu cu pe un că să pentru toate vrei acum dar fost au"),
    (Lang::Hun, "az és hogy nem egy van meg már minden kész vagy de ez volt szeretnéd"),
    (Lang::Tur, "ve bir bu için ile değil tüm mi mı mu mü da de şimdi ama veya olarak ister misin"),
    (Lang::Ind, "dan yang di ke dari untuk dengan ini itu tidak sudah saya anda semua apakah telah"),
];
