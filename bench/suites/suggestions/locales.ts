export interface Company {
  name: string;
  domain: string;
  abbreviation: string;
  /** Titles of other work or personal events that use `name` as an ordinary word. */
  homonyms?: { work: string[]; personal: string[] };
}

/** The vocabulary of generated quarters. In a pattern, N is a client's name and T a task. */
export interface Locale {
  companies: Company[];
  freemailDomain: string;
  /** The first is recurring, and every client has it. */
  meetings: string[];
  activities: string[];
  topics: string[];
  /** Joins an activity A and a topic T. */
  taskPattern: string;
  labelPatterns: string[];
  sentencePatterns: string[];
  personal: string[];
  /** Personal events in working hours. */
  errands: string[];
  internal: string[];
  /** Labels, categories and calendars that are not clients. */
  internalLabel: string;
  personalLabel: string;
  soloCategory: string;
  meetingCategory: string;
  jointMeeting: string;
  /** A meeting with one client about N, another. */
  referenceMeeting: string;
}

const splitList = (text: string): string[] => text.split(/\s*[,\n]\s*/);

const createCompanies = (text: string, homonyms: Company['homonyms']): Company[] =>
  splitList(text).map((line, index) => {
    const [name = '', domain = '', abbreviation = ''] = line.split('|');
    return { name, domain, abbreviation, homonyms: index === 0 ? homonyms : undefined };
  });

export const LOCALES = {
  English: {
    companies: createCompanies(
      `Delta|delta.example|DLT, Acme|acme.example|ACM, Globex|globex-corp.example|GBX, Initech|initech.example|ITC
      Northwind Traders|northwindtraders.example|NWT, Contoso|ctsgroup.example|CON, Fabrikam|fabrikam.example|FAB`,
      { work: ['Delta load fix', 'Check delta sync'], personal: ['Delta flight to Boston'] },
    ),
    freemailDomain: 'gmail.com',
    meetings: splitList(
      'Standup, Weekly sync, Review, Sprint planning, Retro, Kickoff, Workshop, Steering, Demo, 1:1',
    ),
    activities: splitList('Review, Fix, Draft, Test, Plan, Document, Refactor, Estimate'),
    topics:
      splitList(`API, checkout, data model, roadmap, onboarding, dashboard, migration, login, reports, search
      pricing page, backlog, pipeline, release notes, audit log, mobile app`),
    taskPattern: 'A T',
    labelPatterns: ['N: T', 'N - T', 'T (N)', 'N | T'],
    sentencePatterns: ['N T', 'T for N', 'T N'],
    personal: splitList(
      'Gym, Yoga, Dinner with friends, Football practice, Cinema, Birthday party, Weekly shop',
    ),
    errands: splitList(
      'Dentist, Lunch, School pickup, Haircut, Car service, Lunch with Mum, Review mortgage',
    ),
    internal: splitList(
      'Invoices, Bookkeeping, Weekly review, Update website, Plan next week, Newsletter, Tax return',
    ),
    internalLabel: 'Back office',
    personalLabel: 'Life',
    soloCategory: 'Deep work',
    meetingCategory: 'Appointments',
    jointMeeting: 'Integration call',
    referenceMeeting: 'Lessons from N',
  },
  German: {
    companies: createCompanies(
      `Sommer|sommer-ag.example|SOM, Müller Bau|mueller-bau.example|MB, Nordlicht|nordlicht.example|NDL
      Beispielwerk|beispielwerk.example|BSW, Musterbank|mbk.example|MUB, Rheintal|rheintal-logistik.example|RTL`,
      { work: ['Kampagne Sommer planen'], personal: ['Urlaub im Sommer buchen', 'Sommer Grillfest'] },
    ),
    freemailDomain: 'web.de',
    meetings: splitList(
      'Jour fixe, Abstimmung, Review, Planung, Retro, Kick-off, Workshop, Lenkungskreis, Abnahme',
    ),
    activities: splitList('Konzept, Analyse, Umsetzung, Test, Doku, Vorbereitung, Schätzung, Korrektur'),
    topics:
      splitList(`Schnittstelle, Datenmodell, Portal, Migration, Berichte, Suche, Anmeldung, Lager, Preisliste
      Rechte, Import, Kennzahlen, Archiv, App, Bestellung, Schulung`),
    taskPattern: 'A T',
    labelPatterns: ['N: T', 'N – T', 'T (N)', 'N / T'],
    sentencePatterns: ['N T', 'T für N', 'T N'],
    personal: splitList('Sport, Chor, Abendessen mit Freunden, Elternabend, Kino, Geburtstag, Einkaufen'),
    errands: splitList('Zahnarzt, Mittagessen, Kita abholen, Friseur, Werkstatt, Planung Umzug'),
    internal: splitList(
      'Rechnungen, Belege, Wochenplanung, Konzept Website, Umsatzsteuer, Ablage, Newsletter',
    ),
    internalLabel: 'Orga',
    personalLabel: 'Freizeit',
    soloCategory: 'Stillarbeit',
    meetingCategory: 'Besprechung',
    jointMeeting: 'Gemeinsamer Termin',
    referenceMeeting: 'Erfahrungen bei N',
  },
  Japanese: {
    companies: createCompanies(
      `さくら|sakura.example|SKR, 山田商事|yamada-shoji.example|YMD, アクメ|acme-jp.example|ACM
      見本電機|mihon.example|MHN, グロベックス|globex.example|GLX, 北風物流|kitakaze.example|KTK`,
      { work: ['さくら祭りページ修正'], personal: ['さくらを見に行く'] },
    ),
    freemailDomain: 'yahoo.co.jp',
    meetings: splitList('定例, 朝会, レビュー, 打ち合わせ, 振り返り, キックオフ, 進捗報告, 要件確認'),
    activities: splitList('設計, 実装, テスト, 調査, 修正, 資料作成, 見積, レビュー'),
    topics: splitList(
      'API, 決済, 検索, 画面, 移行, 帳票, ログイン, 在庫, 権限, バッチ, 通知, 分析, アプリ, 基盤',
    ),
    taskPattern: 'TA',
    labelPatterns: ['【N】T', 'N：T', 'T（N）'],
    sentencePatterns: ['N T', 'N様 T', 'NのT'],
    personal: splitList('ジム, ヨガ, 飲み会, 買い物, 映画, 誕生日会'),
    errands: splitList('歯医者, 昼食, 保育園お迎え, 美容院, 銀行'),
    internal: splitList('請求書作成, 経費精算, 週次振り返り, ブログ, 確定申告, メール整理'),
    internalLabel: '雑務',
    personalLabel: '生活',
    soloCategory: '作業',
    meetingCategory: '来客',
    jointMeeting: '合同ミーティング',
    referenceMeeting: 'Nの事例紹介',
  },
  French: {
    companies: createCompanies(
      `Horizon|horizon.example|HRZ, Société Exemple|societe-exemple.example|SOE, Lumière|lumiere.example|LUM
      Vertigo|vertigo-conseil.example|VTG, Banque Modèle|bqm.example|BM, Océane|oceane.example|OCN`,
      { work: ['Feuille de route horizon 2030'], personal: ['Cinéma Horizon perdu'] },
    ),
    freemailDomain: 'orange.fr',
    meetings: splitList(
      'Point hebdo, Daily, Revue, Comité de pilotage, Rétro, Lancement, Atelier, Démo, Cadrage',
    ),
    activities: splitList('Revue, Correction, Rédaction, Recette, Chiffrage, Analyse, Préparation, Refonte'),
    topics:
      splitList(`API, paiement, modèle de données, portail, migration, rapports, recherche, connexion, stocks
      tarifs, tableau de bord, droits, import, appli mobile`),
    taskPattern: 'A T',
    labelPatterns: ['N : T', 'N - T', 'T (N)'],
    sentencePatterns: ['N T', 'T pour N', 'T chez N'],
    personal: splitList('Piscine, Dîner entre amis, Théâtre, Anniversaire, Courses, Tennis'),
    errands: splitList('Dentiste, Déjeuner, Sortie école, Coiffeur, Garage, Point banque'),
    internal: splitList('Factures, Notes de frais, Revue de la semaine, Refonte site, TVA, Veille'),
    internalLabel: 'Gestion',
    personalLabel: 'Maison',
    soloCategory: 'Production',
    meetingCategory: 'Rendez-vous',
    jointMeeting: 'Réunion commune',
    referenceMeeting: 'Retour sur N',
  },
  Spanish: {
    companies: createCompanies(
      `Faro|faro.example|FRO, Grupo Ejemplo|grupoejemplo.example|GE, Ibérica|iberica-sa.example|IBR
      Solaria|solaria.example|SLR, Caja Modelo|cmod.example|CJM, Montaña Azul|montanaazul.example|MAZ`,
      { work: ['Proyecto faro alcance'], personal: ['Excursión a Faro', 'Cambiar faro del coche'] },
    ),
    freemailDomain: 'hotmail.es',
    meetings: splitList(
      'Seguimiento, Diaria, Revisión, Planificación, Retro, Arranque, Taller, Comité, Demo',
    ),
    activities: splitList('Revisar, Corregir, Diseñar, Probar, Estimar, Documentar, Preparar, Analizar'),
    topics:
      splitList(`API, pagos, modelo de datos, portal, migración, informes, buscador, acceso, almacén, tarifas
      cuadro de mando, permisos, importación, app móvil`),
    taskPattern: 'A T',
    labelPatterns: ['N: T', 'N - T', 'T (N)'],
    sentencePatterns: ['N T', 'T para N', 'T de N'],
    personal: splitList('Gimnasio, Pádel, Cena con amigos, Cine, Cumpleaños, Compra'),
    errands: splitList('Dentista, Comida, Recoger niños, Peluquería, Taller coche, Revisión médica'),
    internal: splitList('Facturas, Gastos, Revisar semana, Diseñar web, IVA, Boletín'),
    internalLabel: 'Papeleo',
    personalLabel: 'Casa',
    soloCategory: 'Concentración',
    meetingCategory: 'Citas',
    jointMeeting: 'Reunión conjunta',
    referenceMeeting: 'Caso de N',
  },
} satisfies Record<string, Locale>;

export type Language = keyof typeof LOCALES;
