-- Written by calbus 0.1.0 and dumped by test/upgrade/record.ts. Do not edit.

CREATE TABLE public.calendars (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    name text,
    external_id text,
    time_zone text,
    keep_past boolean,
    charset text,
    user_agent text,
    auto_refresh boolean DEFAULT true NOT NULL,
    refresh_seconds integer,
    sealed_source text,
    sealed_moved_to text,
    url_digest text,
    account_digest text,
    masked_url text,
    host text,
    upload_id uuid,
    version integer DEFAULT 0 NOT NULL,
    event_count integer DEFAULT 0 NOT NULL,
    series_count integer DEFAULT 0 NOT NULL,
    unreadable_count integer DEFAULT 0 NOT NULL,
    warnings json DEFAULT '[]'::json NOT NULL,
    feed_name text,
    feed_product_id text,
    feed_refresh_seconds double precision,
    etag text,
    last_modified text,
    body_hash text,
    engine_version integer,
    downloaded_at timestamp with time zone,
    last_success_at timestamp with time zone,
    last_change_at timestamp with time zone,
    last_error json,
    failures integer DEFAULT 0 NOT NULL,
    empty_seen_at timestamp with time zone,
    next_refresh_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT calendars_check CHECK (((sealed_source IS NULL) <> (upload_id IS NULL)))
);

ALTER TABLE public.calendars ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.calendars_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.events (
    calendar_id uuid NOT NULL,
    identity bigint NOT NULL,
    series integer NOT NULL,
    added_in integer NOT NULL,
    removed_in integer DEFAULT 2147483647 NOT NULL,
    first_day integer NOT NULL,
    last_day integer NOT NULL,
    brief boolean NOT NULL,
    linked boolean NOT NULL,
    override boolean NOT NULL,
    archived boolean NOT NULL,
    event text NOT NULL
);
DO $$ BEGIN ALTER TABLE ONLY public.events ALTER COLUMN event SET COMPRESSION lz4; EXCEPTION WHEN feature_not_supported THEN END $$;

CREATE TABLE public.health_changes (
    user_id uuid NOT NULL,
    "position" bigint NOT NULL,
    calendar_id uuid NOT NULL,
    error json,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.history_settings (
    user_id uuid NOT NULL,
    retention_days integer
);

CREATE TABLE public.host_pauses (
    host text NOT NULL,
    until timestamp with time zone NOT NULL
);

CREATE TABLE public.jobs (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    calendar_id uuid NOT NULL,
    lane text NOT NULL,
    host text NOT NULL,
    force boolean NOT NULL,
    accept_empty boolean NOT NULL,
    upload_id uuid,
    follows uuid,
    traceparent text,
    epoch integer DEFAULT 0 NOT NULL,
    dispatched_at timestamp with time zone,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    seq bigint DEFAULT 0 NOT NULL,
    message text DEFAULT 'Queued'::text NOT NULL,
    attempt integer DEFAULT 1 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    total_bytes bigint,
    events integer DEFAULT 0 NOT NULL,
    result json,
    error json,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    fetch_started_at timestamp with time zone,
    parse_started_at timestamp with time zone,
    ended_at timestamp with time zone
)
WITH (fillfactor='80', autovacuum_vacuum_scale_factor='0.02');

ALTER TABLE public.jobs ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.kysely_migration (
    name character varying(255) NOT NULL,
    "timestamp" character varying(255) NOT NULL
);

CREATE TABLE public.kysely_migration_lock (
    id character varying(255) NOT NULL,
    is_locked integer DEFAULT 0 NOT NULL
);

CREATE TABLE public.manifest_pages (
    calendar_id uuid NOT NULL,
    page integer NOT NULL,
    header text,
    entries bytea NOT NULL
);
ALTER TABLE ONLY public.manifest_pages ALTER COLUMN entries SET STORAGE EXTERNAL;

CREATE TABLE public.pruned_history (
    calendar_id uuid NOT NULL,
    user_id uuid NOT NULL,
    version integer NOT NULL,
    "position" bigint NOT NULL
);

CREATE TABLE public.published_feeds (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    secret_hash text NOT NULL,
    name text NOT NULL,
    calendar_ids uuid[] NOT NULL,
    details boolean NOT NULL,
    q text,
    past_days integer NOT NULL,
    future_days integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE public.published_feeds ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.published_feeds_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.secret_keys (
    id text NOT NULL,
    chosen_at timestamp with time zone NOT NULL
);

CREATE TABLE public.sessions (
    hash text NOT NULL,
    token_id uuid NOT NULL,
    kind text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE public.timesheet_adjustments (
    user_id uuid NOT NULL,
    key_digest text NOT NULL,
    adjusted json NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.timesheet_entries (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    user_id uuid NOT NULL,
    date date NOT NULL,
    entry json NOT NULL
);

CREATE TABLE public.timesheet_locks (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    client_key text NOT NULL,
    days daterange NOT NULL,
    lock json NOT NULL,
    lines json NOT NULL
);

ALTER TABLE public.timesheet_locks ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.timesheet_locks_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.timesheet_settings (
    user_id uuid NOT NULL,
    settings json NOT NULL
);

CREATE TABLE public.tokens (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    user_id uuid NOT NULL,
    name text NOT NULL,
    scope text NOT NULL,
    hash text NOT NULL,
    from_settings boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    "position" bigint NOT NULL
);

ALTER TABLE public.tokens ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.upload_chunks (
    upload_id uuid NOT NULL,
    number integer NOT NULL,
    user_id uuid NOT NULL,
    calendar_id uuid NOT NULL,
    charset text,
    bytes bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.upload_chunks ALTER COLUMN bytes SET STORAGE EXTERNAL;

CREATE TABLE public.users (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    admin boolean DEFAULT false NOT NULL,
    change_counter bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    "position" bigint NOT NULL
);

ALTER TABLE public.users ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.users_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.versions (
    calendar_id uuid NOT NULL,
    version integer NOT NULL,
    user_id uuid NOT NULL,
    "position" bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    change_count integer NOT NULL,
    changes bytea NOT NULL,
    zones text NOT NULL
);
ALTER TABLE ONLY public.versions ALTER COLUMN changes SET STORAGE EXTERNAL;

CREATE TABLE public.webhook_calendars (
    webhook_id uuid NOT NULL,
    calendar_id uuid NOT NULL,
    user_id uuid NOT NULL
);

CREATE TABLE public.webhook_deliveries (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    webhook_id uuid NOT NULL,
    calendar_id uuid,
    type text NOT NULL,
    happened_at timestamp with time zone DEFAULT now() NOT NULL,
    change_position bigint DEFAULT 0 NOT NULL,
    version integer,
    change_offset integer DEFAULT 0 NOT NULL,
    change_count integer DEFAULT 0 NOT NULL,
    change_total integer DEFAULT 0 NOT NULL,
    calendar_error json,
    traceparent text,
    state text DEFAULT 'pending'::text NOT NULL,
    due_at timestamp with time zone,
    lease uuid,
    failures integer DEFAULT 0 NOT NULL,
    attempt_count integer DEFAULT 0 NOT NULL,
    attempts json DEFAULT '[]'::json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    state_since timestamp with time zone DEFAULT now() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');

ALTER TABLE public.webhook_deliveries ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhook_deliveries_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.webhooks (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    user_id uuid NOT NULL,
    name text,
    sealed_url text NOT NULL,
    sealed_secret text NOT NULL,
    masked_url text NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    all_calendars boolean DEFAULT true NOT NULL,
    event_types text[] NOT NULL,
    queued_to bigint NOT NULL,
    due_at timestamp with time zone,
    rests_until timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    last_success_at timestamp with time zone,
    last_error json,
    standing integer GENERATED ALWAYS AS (
CASE
    WHEN (failures > 0) THEN 2
    WHEN (last_success_at IS NULL) THEN 1
    ELSE 0
END) STORED NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='80');

ALTER TABLE public.webhooks ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhooks_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO public.calendars (id, "position", user_id, name, external_id, time_zone, keep_past, charset, user_agent, auto_refresh, refresh_seconds, sealed_source, sealed_moved_to, url_digest, account_digest, masked_url, host, upload_id, version, event_count, series_count, unreadable_count, warnings, feed_name, feed_product_id, feed_refresh_seconds, etag, last_modified, body_hash, engine_version, downloaded_at, last_success_at, last_change_at, last_error, failures, empty_seen_at, next_refresh_at, created_at) OVERRIDING SYSTEM VALUE VALUES
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 1, '038f58d0-274d-4de8-81a9-bf467c638a91', NULL, NULL, NULL, false, NULL, NULL, false, NULL, 'aa65d6c7.EgtxBFQZXMlRpXlCGhMzeqYJ5OroFVoDIAAHmpFeBxLTIniXoHkafhP2Di7O66kGQoef4VdoErj2pUFmnv3cMgg=', NULL, 'A6NnhwHUF4WFf6azhI0SIoXoCIONndRwLLQNKAAlsJE', 'Tra_KzeNmm_2myxqFXC9hBddLuu4qjxqhZmj0gmsaBE', 'http://127.0.0.2/…', '127.0.0.2', NULL, 3, 1, 1, 0, '[]', NULL, '-//example.com//Fixture//EN', NULL, NULL, NULL, 'GYB-dIO0O1CHK2gCuWxGKmDaWPbjBF22_b0ccGoq0jQ', 2, '2027-01-06 06:47:14.597+00', '2027-01-06 06:47:14.597+00', '2027-01-06 06:47:14.597+00', NULL, 0, NULL, NULL, '2027-01-06 06:47:14.112449+00'),
	('fd4e7fa4-2d1c-47dc-99b7-ddf393c4eed4', 2, '038f58d0-274d-4de8-81a9-bf467c638a91', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 'aa65d6c7.MPOn3E4hKUSmZ/KqSe4gGertHufwYzsGNeSGICcvKE1+fdcNkDkm0UX/GaGT9X/fOuSgrjhgXi1dBiZNQQ5TXuw2xGJTg3A=', NULL, 'IEyIyTue4Lg7DFNhNKLQAwTBmBBXrOqcnoH5HEq-qx8', 'BgA71MHPBHLF4iT8FPzR3jtC7QqSBFX8kksYu8t_Tqk', 'http://127.0.0.3/…', '127.0.0.3', NULL, 0, 0, 0, 0, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"code":"http_status","message":"The host answered 429 and asked to be left alone until 2027-01-06T07:47:15Z.","at":"2027-01-06T06:47:15.327Z"}', 1, NULL, '2027-01-06 06:58:06.397+00', '2027-01-06 06:47:15.263443+00'),
	('ec2eda6e-c320-48a8-b954-c69bd0ddebff', 4, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'Support', NULL, NULL, NULL, 'utf-8', NULL, true, NULL, 'aa65d6c7.qMFMd+hrTCEwLE9KgCRcMGWIEn2rBiFlXbdKvCVmF/UQ72SHjyDMcW5T5+Zc0CRitUlGm8mhNeLmiXM27tw=', 'aa65d6c7.355KXVVWj4IwGsTHBHky+QLdyFZOGub3jmcKPOxakf/BVtus74kBrGGDErWG16zBNvHB38st', 'Z-i7qXIPpHTdsRNZwcNIz-jTfQFHNHtNCuyI5TS4dBw', 'MANPSvez5YlCjXEGadmB13e_44mLsn7u2-b5TJKrVDI', 'http://127.0.0.2/…', '127.0.0.2', NULL, 1, 1, 1, 0, '[]', NULL, '-//example.com//Fixture//EN', NULL, NULL, NULL, '5TAyumVXAITY1MQYVU4xVKN94yXKjmLct8PkdvS0l2M', 2, '2027-01-06 06:47:15.607+00', '2027-01-06 06:47:15.607+00', '2027-01-06 06:47:15.607+00', NULL, 0, NULL, '2027-01-06 06:52:16.982+00', '2027-01-06 06:47:15.568126+00'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 6, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'Planning', NULL, 'America/New_York', NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '26f9a2fe-9243-4ac3-9f70-5c5fb31e3b3d', 1, 3, 2, 0, '[]', NULL, '-//example.com//Fixture//EN', NULL, NULL, NULL, NULL, 2, NULL, '2027-01-06 06:47:15.816+00', '2027-01-06 06:47:15.816+00', NULL, 0, NULL, NULL, '2027-01-06 06:47:15.786883+00'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', NULL, 'crm-1', NULL, NULL, NULL, 'fixture-agent/1', true, 3600, 'aa65d6c7.GaVZJv/QVuc/qcxcp0oz40XFhlHlCyMmJMh10CSj1fQrlMkHiBbPWTfgOuXPI9Qp452Cr63EOYRqIIuGZoBLhZnhn2XeNgOjVFD06RixKrV2KShVUeCySF1C/p1Xet6PVIwuIkSfdaixBGJkmpWMVGag7ySeeLsTvfSaJHcWB83tIRdUhgTKO8CYyYKFNe/RflqILaZrCazwQgP1rT96PNjQ', NULL, 'Wp4OouqdMlSqTaBM9tT5wbQg_tkSow0_IpDGCP793HE', 'OAv8oRU67bd9kj6ADUslID6EkqsEK619NkrkTBqrD-A', 'http://127.0.0.2/…', '127.0.0.2', NULL, 3, 14, 12, 1, '[{"code":"bad_event","message":"The event was skipped: its DTSTART \"invalid\" is not a date or time.","line":132,"uid":"unreadable"},{"code":"unknown_zone","message":"The time zone \"Undefined Zone\" is unknown, so its times are read as floating.","line":135}]', 'Work', '-//example.com//Fixture//EN', 1200, '"3"', 'Tue, 01 Apr 2025 00:00:00 GMT', '0A4yFERArDvTpfLXPecZr0NtLpaDj0b7u3rqkIr1_dY', 2, '2027-01-06 06:47:16.35+00', '2027-01-06 06:47:16.35+00', '2027-01-06 06:47:16.35+00', NULL, 0, NULL, '2027-01-06 07:51:59.936+00', '2027-01-06 06:47:15.393228+00'),
	('93689f4d-8669-428c-85e9-168bf4c1f827', 5, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'Training', NULL, NULL, NULL, NULL, NULL, true, NULL, 'aa65d6c7.F4hBZ91bATbmVCh/JBhLv7HuveDL0c5LhIMIfMXALAFYhSRMT6OGJgTPzmqni9NLPOtAFMoWuKvKw7kmnETfulFO', NULL, 'Rg-rhxqQHOBJwPHdDzoqscPP1INfpTvXS3SJFWnWYEA', 'n9tGwDMjzWhgVe6hj_e148ttz1iq0_5TJ3inSr_ppTs', 'http://127.0.0.2/…', '127.0.0.2', NULL, 1, 1, 1, 0, '[]', NULL, '-//example.com//Fixture//EN', NULL, NULL, NULL, 'YquZT2f8Rb26dgfKqdFXvw6JPtFjfRaA0DlV3Dy8Z68', 2, '2027-01-06 06:47:16.461+00', '2027-01-06 06:47:16.461+00', '2027-01-06 06:47:15.691+00', '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset.","at":"2027-01-06T06:47:16.505Z"}', 1, NULL, '2027-01-06 06:58:00.032+00', '2027-01-06 06:47:15.645292+00'),
	('a2a65ccb-d795-4e12-af35-8ee857e29ca2', 7, '038f58d0-274d-4de8-81a9-bf467c638a91', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 'aa65d6c7.7cBMp8g975f3iF39hHx2AIfwrIg77gNcR0Am3IJ6Vl6RCJ1svPVGe9NYbEiqNAFGipBSI5vGj2Q073m7LxzUHUVU', NULL, 'lwSaU-G8hCRp6wuX-NQFHZ0lA3lrKj6B3dmhylqb9Js', 'VceI-AhOIEjbSTI93SrzCSbEPO1RtVPwJOBHZuy6tf0', 'http://127.0.0.2/…', '127.0.0.2', NULL, 0, 0, 0, 0, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, '2027-01-06 06:53:01.573+00', '2027-01-06 06:47:16.880431+00'),
	('c95abcb7-ee44-42ad-a73c-6eafbffe3552', 8, '038f58d0-274d-4de8-81a9-bf467c638a91', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '65e33aec-7407-4260-a9a7-0330f8492f45', 0, 0, 0, 0, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '2027-01-06 06:47:17.093525+00');

INSERT INTO public.events (calendar_id, identity, series, added_in, removed_in, first_day, last_day, brief, linked, override, archived, event) VALUES
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 2952247055965724, 1, 3, 2147483647, 20159, 20159, true, false, false, false, '{"uid":"maintenance","start":{"wall":1741798800000,"zone":"UTC"},"summary":"Maintenance 3","duration":{"days":0,"ms":3000000}}'),
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 4100410912647005, 1, 2, 3, 20159, 20159, true, false, false, false, '{"uid":"maintenance","start":{"wall":1741798800000,"zone":"UTC"},"summary":"Maintenance 2","duration":{"days":0,"ms":3000000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 833021523102680, 6, 1, 2147483647, 20151, 20151, true, false, false, false, '{"uid":"overlap","start":{"wall":1741095000000,"zone":"UTC"},"summary":"Acme incident","duration":{"days":0,"ms":1500000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 4432849349477063, 7, 1, 2147483647, 20153, 20153, true, false, false, false, '{"uid":"declined","start":{"wall":1741266000000,"zone":"UTC"},"summary":"Acme sales call","duration":{"days":0,"ms":3600000},"attendees":[{"email":"consulting@example.com","name":null,"status":"DECLINED","role":null}]}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3775532810830363, 8, 1, 2147483647, 20154, 20154, true, false, false, false, '{"uid":"cancelled","start":{"wall":1741352400000,"zone":"UTC"},"summary":"Acme demo","status":"CANCELLED","duration":{"days":0,"ms":3600000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 2233778945975197, 9, 1, 2147483647, 20156, 20160, true, false, false, false, '{"uid":"workshop","start":{"wall":1741564800000,"date":true},"summary":"Acme workshop","end":{"wall":1741737600000,"date":true}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3960779660153730, 10, 1, 2147483647, 20159, 20161, true, false, false, false, '{"uid":"floating","start":{"wall":1741867200000},"summary":"Lunch","transparent":true,"end":{"wall":1741870800000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 2236785269113369, 11, 1, 2147483647, 20161, 20163, true, false, false, false, '{"uid":"private","start":{"wall":1741989600000,"zone":"UTC"},"summary":"Appointment","class":"PRIVATE","duration":{"days":1,"ms":7200000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3426791598514529, 12, 1, 2147483647, 20165, 20165, true, false, false, false, '{"uid":null,"start":{"wall":1742292000000,"zone":"UTC"},"summary":"Event without a UID","duration":{"days":0,"ms":1800000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3310019743258064, 14, 1, 2147483647, 20175, 20175, true, false, false, false, '{"uid":"unreadable","start":{"wall":1743166800000,"zone":"UTC"},"summary":"Audit","duration":{"days":0,"ms":3600000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 1354203506382292, 15, 1, 2147483647, 20172, 20174, true, false, false, false, '{"uid":"unknown-zone","start":{"wall":1742976000000,"zone":"Undefined Zone"},"summary":"Supplier call","duration":{"days":0,"ms":3600000}}'),
	('ec2eda6e-c320-48a8-b954-c69bd0ddebff', 1906834805674667, 1, 1, 2147483647, 20159, 20159, true, false, false, false, '{"uid":"support","start":{"wall":1741798800000,"zone":"UTC"},"summary":"Support duty","duration":{"days":0,"ms":3000000}}'),
	('93689f4d-8669-428c-85e9-168bf4c1f827', 2938026555619699, 1, 1, 2147483647, 20159, 20159, true, false, false, false, '{"uid":"training","start":{"wall":1741798800000,"zone":"UTC"},"summary":"Training","duration":{"days":0,"ms":3000000}}'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 3624042676163689, 1, 1, 2147483647, 20167, 20169, true, false, false, false, '{"uid":"floating","start":{"wall":1742544000000},"summary":"Café planning","end":{"wall":1742548200000}}'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 2086062833023944, 2, 1, 2147483647, 20118, 10000000, false, true, false, false, '{"uid":"closing","start":{"wall":1738281600000,"date":true},"summary":"Monthly closing","rules":["FREQ=MONTHLY;BYMONTHDAY=-1"],"exrules":["FREQ=YEARLY;BYMONTH=4;BYMONTHDAY=30"],"exdates":[{"wall":1740700800000,"date":true}]}'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 298772849819225, 2, 1, 2147483647, 20175, 20180, true, true, true, false, '{"uid":"closing","start":{"wall":1743206400000,"date":true},"recurrenceId":{"wall":1743379200000,"date":true},"summary":"Quarterly closing"}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 50684507760313, 3, 2, 2147483647, 20163, 20184, false, true, false, false, '{"uid":"standup","start":{"wall":1742202000000,"zone":"Europe/Berlin"},"summary":"Acme standup","categories":["Meeting","Acme"],"end":{"wall":1742203200000,"zone":"Europe/Berlin"},"rules":["FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20250404T000000Z"],"exdates":[{"wall":1742461200000,"zone":"Europe/Berlin"}],"rdates":[{"start":{"wall":1742641200000,"zone":"Europe/Berlin"}},{"start":{"wall":1742724000000,"zone":"UTC"},"duration":{"days":0,"ms":2700000}}]}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 1073398641186586, 3, 2, 2147483647, 20170, 20173, true, true, true, false, '{"uid":"standup","start":{"wall":1742918400000,"zone":"Europe/Berlin"},"recurrenceId":{"wall":1742806800000,"zone":"Europe/Berlin"},"summary":"Acme standup (moved)","end":{"wall":1742920800000,"zone":"Europe/Berlin"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 257419923589105, 5, 2, 2147483647, 20151, 20151, true, false, false, false, '{"uid":"review","start":{"wall":1741093200000,"zone":"UTC"},"summary":"Design review","end":{"wall":1741101000000,"zone":"UTC"},"status":"CONFIRMED","description":"Agenda:\nbudget, \"scope\" and the team''s résumé","location":"Room 4","organizer":{"email":"office@globex.example.com","name":"Project office"},"attendees":[{"email":"consulting@example.com","name":"Consulting","status":"ACCEPTED","role":"REQ-PARTICIPANT"},{"email":"finance@globex.example.com","name":null,"status":"TENTATIVE","role":"OPT-PARTICIPANT"}]}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 688266945387440, 3, 1, 2, 20163, 20184, false, true, false, false, '{"uid":"standup","start":{"wall":1742202000000,"zone":"Europe/Berlin"},"summary":"Acme standup","categories":["Meeting","Acme"],"end":{"wall":1742203200000,"zone":"Europe/Berlin"},"rules":["FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20250404T000000Z"],"rdates":[{"start":{"wall":1742641200000,"zone":"Europe/Berlin"}},{"start":{"wall":1742724000000,"zone":"UTC"},"duration":{"days":0,"ms":2700000}}]}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 2196465947605499, 13, 1, 2, 20174, 20174, true, false, false, false, '{"uid":"deleted","start":{"wall":1743080400000,"zone":"UTC"},"summary":"Acme retro","duration":{"days":0,"ms":3600000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3067650400622829, 1, 1, 3, 20122, 20122, true, false, false, false, '{"uid":"kickoff","start":{"wall":1738573200000,"zone":"UTC"},"summary":"Acme kickoff","end":{"wall":1738578600000,"zone":"UTC"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 1953255567059635, 2, 1, 3, 20122, 20125, true, true, false, false, '{"uid":"onboarding","start":{"wall":1738677600000,"zone":"Europe/Berlin"},"summary":"Acme onboarding","rules":["FREQ=DAILY;COUNT=2"],"duration":{"days":0,"ms":3600000}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 977709548619796, 4, 1, 3, 20151, 20174, false, true, false, false, '{"uid":"inspection","start":{"wall":1741186800000,"zone":"Plant Time"},"summary":"Plant inspection","categories":["Field"],"rules":["FREQ=WEEKLY;COUNT=4"],"end":{"wall":1741192200000,"zone":"Plant Time"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 4418519611480606, 4, 2, 3, 20165, 10000000, false, true, true, false, '{"uid":"inspection","start":{"wall":1742407200000,"zone":"Plant Time"},"recurrenceId":{"wall":1742396400000,"zone":"Plant Time"},"thisAndFuture":true,"summary":"Plant inspection (late shift)","categories":["Field"],"end":{"wall":1742410800000,"zone":"Plant Time"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3318028530783614, 5, 1, 2, 20151, 20151, true, false, false, false, '{"uid":"review","start":{"wall":1741093200000,"zone":"UTC"},"summary":"Design review","end":{"wall":1741096800000,"zone":"UTC"},"status":"CONFIRMED","description":"Agenda:\nbudget, \"scope\" and the team''s résumé","location":"Room 4","organizer":{"email":"office@globex.example.com","name":"Project office"},"attendees":[{"email":"consulting@example.com","name":"Consulting","status":"ACCEPTED","role":"REQ-PARTICIPANT"},{"email":"finance@globex.example.com","name":null,"status":"TENTATIVE","role":"OPT-PARTICIPANT"}]}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 407240913558086, 4, 3, 2147483647, 20151, 20174, false, true, false, false, '{"uid":"inspection","start":{"wall":1741186800000,"zone":"Plant Time"},"summary":"Plant inspection","categories":["Field"],"rules":["FREQ=WEEKLY;COUNT=4"],"end":{"wall":1741192200000,"zone":"Plant Time"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 4113897798638112, 4, 3, 2147483647, 20165, 10000000, false, true, true, false, '{"uid":"inspection","start":{"wall":1742407200000,"zone":"Plant Time"},"recurrenceId":{"wall":1742396400000,"zone":"Plant Time"},"thisAndFuture":true,"summary":"Plant inspection (late shift)","categories":["Field"],"end":{"wall":1742410800000,"zone":"Plant Time"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 2059791129743522, 1, 3, 2147483647, 20122, 20122, true, false, false, true, '{"uid":"kickoff","start":{"wall":1738573200000,"zone":"UTC"},"summary":"Acme kickoff","end":{"wall":1738578600000,"zone":"UTC"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 1489460395838086, 2, 3, 2147483647, 20122, 20124, true, false, true, true, '{"uid":"onboarding","start":{"wall":1738674000000,"zone":"UTC"},"summary":"Acme onboarding","end":{"wall":1738677600000,"zone":"UTC"},"recurrenceId":{"wall":1738674000000,"zone":"UTC"}}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 4083731338331945, 2, 3, 2147483647, 20123, 20125, true, false, true, true, '{"uid":"onboarding","start":{"wall":1738760400000,"zone":"UTC"},"summary":"Acme onboarding","end":{"wall":1738764000000,"zone":"UTC"},"recurrenceId":{"wall":1738760400000,"zone":"UTC"}}');

INSERT INTO public.health_changes (user_id, "position", calendar_id, error, created_at) VALUES
	('038f58d0-274d-4de8-81a9-bf467c638a91', 4, 'fd4e7fa4-2d1c-47dc-99b7-ddf393c4eed4', '{"code":"http_status","message":"The host answered 429 and asked to be left alone until 2027-01-06T07:47:15Z."}', '2027-01-06 06:47:15.313449+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 7, '93689f4d-8669-428c-85e9-168bf4c1f827', '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', '2027-01-06 06:47:16.407262+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 8, '93689f4d-8669-428c-85e9-168bf4c1f827', NULL, '2027-01-06 06:47:16.458559+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 9, '93689f4d-8669-428c-85e9-168bf4c1f827', '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', '2027-01-06 06:47:16.502274+00');

INSERT INTO public.history_settings (user_id, retention_days) VALUES
	('038f58d0-274d-4de8-81a9-bf467c638a91', 36500);

INSERT INTO public.host_pauses (host, until) VALUES
	('127.0.0.3', '2027-01-06 07:47:15.313449+00');

INSERT INTO public.jobs (id, "position", user_id, calendar_id, lane, host, force, accept_empty, upload_id, follows, traceparent, epoch, dispatched_at, not_before, strikes, state, seq, message, attempt, bytes, total_bytes, events, result, error, created_at, fetch_started_at, parse_started_at, ended_at) OVERRIDING SYSTEM VALUE VALUES
	('33d7f1d7-f427-431f-90c9-e631f9b80044', 1, '038f58d0-274d-4de8-81a9-bf467c638a91', 'e4b7713b-81ac-4075-b8b5-7037edb71a52', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:14.126992+00', '2027-01-06 06:47:14.112449+00', 0, 'done', 300000, '1 added', 1, 215, NULL, 1, '{"added":1,"updated":0,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:14.112449+00', '2027-01-06 06:47:14.136+00', '2027-01-06 06:47:14.213+00', '2027-01-06 06:47:14.348+00'),
	('8d89f1d2-dbd1-46ff-bcb5-8f409a28b857', 2, '038f58d0-274d-4de8-81a9-bf467c638a91', 'e4b7713b-81ac-4075-b8b5-7037edb71a52', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:14.474885+00', '2027-01-06 06:47:14.469531+00', 0, 'done', 300000, '1 updated', 1, 215, NULL, 1, '{"added":0,"updated":1,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:14.469531+00', '2027-01-06 06:47:14.484+00', '2027-01-06 06:47:14.5+00', '2027-01-06 06:47:14.511+00'),
	('d1c0df20-32df-4f20-b030-32280176feee', 3, '038f58d0-274d-4de8-81a9-bf467c638a91', 'e4b7713b-81ac-4075-b8b5-7037edb71a52', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:14.546709+00', '2027-01-06 06:47:14.541471+00', 0, 'done', 300000, '1 updated', 1, 215, NULL, 1, '{"added":0,"updated":1,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:14.541471+00', '2027-01-06 06:47:14.551+00', '2027-01-06 06:47:14.567+00', '2027-01-06 06:47:14.597+00'),
	('ead5666b-57c7-432f-b5a2-a7eabcd3cb9c', 4, '038f58d0-274d-4de8-81a9-bf467c638a91', 'fd4e7fa4-2d1c-47dc-99b7-ddf393c4eed4', 'manual', '127.0.0.3', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:15.271099+00', '2027-01-06 06:47:15.263443+00', 0, 'failed', 300000, 'The host answered 429 and asked to be left alone until 2027-01-06T07:47:15Z.', 1, 0, NULL, 0, NULL, '{"code":"http_status","message":"The host answered 429 and asked to be left alone until 2027-01-06T07:47:15Z."}', '2027-01-06 06:47:15.263443+00', '2027-01-06 06:47:15.286+00', NULL, '2027-01-06 06:47:15.327+00'),
	('e0023e7a-4405-4d67-8ac7-9f11a66792b6', 5, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:15.401952+00', '2027-01-06 06:47:15.393228+00', 0, 'done', 300000, '15 added', 1, 3291, NULL, 15, '{"added":15,"updated":0,"removed":0,"unchanged":0,"warnings":[{"code":"unknown_zone","message":"The time zone \"Undefined Zone\" is unknown, so its times are read as floating.","line":138}]}', NULL, '2027-01-06 06:47:15.393228+00', '2027-01-06 06:47:15.406+00', '2027-01-06 06:47:15.417+00', '2027-01-06 06:47:15.529+00'),
	('43423fcc-28b6-4037-af69-3e932997f96c', 6, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'ec2eda6e-c320-48a8-b954-c69bd0ddebff', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:15.571892+00', '2027-01-06 06:47:15.568126+00', 0, 'done', 300000, '1 added', 1, 210, NULL, 1, '{"added":1,"updated":0,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:15.568126+00', '2027-01-06 06:47:15.578+00', '2027-01-06 06:47:15.591+00', '2027-01-06 06:47:15.607+00'),
	('fbb68ff5-9b7c-4aa5-bc62-9a98ca351fe3', 7, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '93689f4d-8669-428c-85e9-168bf4c1f827', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:15.652399+00', '2027-01-06 06:47:15.645292+00', 0, 'done', 300000, '1 added', 1, 207, NULL, 1, '{"added":1,"updated":0,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:15.645292+00', '2027-01-06 06:47:15.661+00', '2027-01-06 06:47:15.675+00', '2027-01-06 06:47:15.691+00'),
	('0a6d4dcd-f93c-48f5-9b49-e7091ac7f287', 8, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 'manual', '', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:15.792552+00', '2027-01-06 06:47:15.786883+00', 0, 'done', 300000, '2 added', 1, 0, NULL, 3, '{"added":2,"updated":0,"removed":0,"unchanged":0,"warnings":[]}', NULL, '2027-01-06 06:47:15.786883+00', NULL, '2027-01-06 06:47:15.795+00', '2027-01-06 06:47:15.816+00'),
	('021bfc9a-fc1d-42db-9b97-b7e96ef8919b', 9, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.204541+00', '2027-01-06 06:47:16.198405+00', 0, 'done', 300000, '3 updated, 1 removed', 1, 3714, NULL, 16, '{"added":0,"updated":3,"removed":1,"unchanged":11,"warnings":[{"code":"bad_event","message":"The event was skipped: its DTSTART \"invalid\" is not a date or time.","line":147,"uid":"unreadable"},{"code":"unknown_zone","message":"The time zone \"Undefined Zone\" is unknown, so its times are read as floating.","line":150}]}', NULL, '2027-01-06 06:47:16.198405+00', '2027-01-06 06:47:16.207+00', '2027-01-06 06:47:16.222+00', '2027-01-06 06:47:16.241+00'),
	('50a3caff-e029-441c-9bec-09f752156e33', 10, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.276178+00', '2027-01-06 06:47:16.267989+00', 0, 'done', 300000, '1 updated', 1, 3399, NULL, 14, '{"added":0,"updated":1,"removed":0,"unchanged":11,"warnings":[{"code":"bad_event","message":"The event was skipped: its DTSTART \"invalid\" is not a date or time.","line":132,"uid":"unreadable"},{"code":"unknown_zone","message":"The time zone \"Undefined Zone\" is unknown, so its times are read as floating.","line":135}]}', NULL, '2027-01-06 06:47:16.267989+00', '2027-01-06 06:47:16.283+00', '2027-01-06 06:47:16.295+00', '2027-01-06 06:47:16.35+00'),
	('37519120-70c0-428b-a464-9ad54870e55a', 11, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '93689f4d-8669-428c-85e9-168bf4c1f827', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.379381+00', '2027-01-06 06:47:16.372934+00', 0, 'failed', 300000, '127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset.', 1, 0, NULL, 0, NULL, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', '2027-01-06 06:47:16.372934+00', '2027-01-06 06:47:16.392+00', NULL, '2027-01-06 06:47:16.411+00'),
	('83c91be8-a530-45ab-a337-90c909d08bb5', 12, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '93689f4d-8669-428c-85e9-168bf4c1f827', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.443625+00', '2027-01-06 06:47:16.440637+00', 0, 'done', 300000, 'No changes', 1, 207, NULL, 1, '{"added":0,"updated":0,"removed":0,"unchanged":1,"warnings":[]}', NULL, '2027-01-06 06:47:16.440637+00', '2027-01-06 06:47:16.448+00', NULL, '2027-01-06 06:47:16.461+00'),
	('230997fd-9acd-4fd7-8714-a502a0488ae8', 13, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '93689f4d-8669-428c-85e9-168bf4c1f827', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.481899+00', '2027-01-06 06:47:16.476501+00', 0, 'failed', 300000, '127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset.', 1, 0, NULL, 0, NULL, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', '2027-01-06 06:47:16.476501+00', '2027-01-06 06:47:16.487+00', NULL, '2027-01-06 06:47:16.505+00'),
	('af578e49-89b0-4f22-9116-bb28d13356bf', 14, '038f58d0-274d-4de8-81a9-bf467c638a91', 'a2a65ccb-d795-4e12-af35-8ee857e29ca2', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.887341+00', '2027-01-06 06:47:16.880431+00', 0, 'cancelled', 300000, 'Cancelled', 1, 0, NULL, 0, NULL, NULL, '2027-01-06 06:47:16.880431+00', NULL, NULL, '2027-01-06 06:47:16.929+00'),
	('17425ee1-7f3d-4764-901c-bad97c8f1184', 15, '038f58d0-274d-4de8-81a9-bf467c638a91', 'a2a65ccb-d795-4e12-af35-8ee857e29ca2', 'manual', '127.0.0.2', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:16.962814+00', '2027-01-06 06:47:16.952707+00', 0, 'fetching', 100000, 'Contacting the host', 1, 0, NULL, 0, NULL, NULL, '2027-01-06 06:47:16.952707+00', '2027-01-06 06:47:16.967+00', NULL, NULL),
	('db9a5be9-465e-4d10-82a3-11c1d230256b', 16, '038f58d0-274d-4de8-81a9-bf467c638a91', 'a2a65ccb-d795-4e12-af35-8ee857e29ca2', 'manual', '127.0.0.2', false, false, NULL, '17425ee1-7f3d-4764-901c-bad97c8f1184', NULL, 0, NULL, '2027-01-06 06:47:17.036334+00', 0, 'queued', 0, 'Queued', 1, 0, NULL, 0, NULL, NULL, '2027-01-06 06:47:17.036334+00', NULL, NULL, NULL),
	('5eb61635-6fa0-4cd3-b4ee-e194eef43b90', 17, '038f58d0-274d-4de8-81a9-bf467c638a91', 'c95abcb7-ee44-42ad-a73c-6eafbffe3552', 'manual', '', false, false, NULL, NULL, NULL, 0, '2027-01-06 06:47:17.106719+00', '2027-01-06 06:47:17.093525+00', 0, 'queued', 0, 'Queued', 1, 0, NULL, 0, NULL, NULL, '2027-01-06 06:47:17.093525+00', NULL, NULL, NULL);

INSERT INTO public.kysely_migration (name, "timestamp") VALUES
	('001-core', '2027-01-06T06:47:12.041Z'),
	('002-history', '2027-01-06T06:47:12.102Z'),
	('003-timesheet', '2027-01-06T06:47:12.129Z'),
	('004-webhooks', '2027-01-06T06:47:12.155Z'),
	('005-sessions', '2027-01-06T06:47:12.177Z'),
	('006-published-feeds', '2027-01-06T06:47:12.185Z');

INSERT INTO public.kysely_migration_lock (id, is_locked) VALUES
	('migration_lock', 0);

INSERT INTO public.manifest_pages (calendar_id, page, header, entries) VALUES
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 0, '{"basis":"2 undefined","lastSeries":1,"archivedUntil":null,"pages":1,"shapes":[{"kind":"single","hasUid":true,"tzids":[],"floating":false,"spelling":""}]}', '\xbcabe8397df21443728b4561edca3343d20b07a55a8c3543000000000000000055fae409493b3f430000000000000000000014a4b7587942000000000000f03fce609e38ff79264338bc1e2a1bfa2443'),
	('ec2eda6e-c320-48a8-b954-c69bd0ddebff', 0, '{"basis":"2 utf-8","lastSeries":1,"archivedUntil":null,"pages":1,"shapes":[{"kind":"single","hasUid":true,"tzids":[],"floating":false,"spelling":""}]}', '\x7ead952fa0f924435e7177e804303b43d20b07a55a8c35430000000000000000448b04f0b8872b430000000000000000000014a4b7587942000000000000f03fc4d0331364081e43ac4af34c06191b43'),
	('93689f4d-8669-428c-85e9-168bf4c1f827', 0, '{"basis":"2 undefined","lastSeries":1,"archivedUntil":null,"pages":1,"shapes":[{"kind":"single","hasUid":true,"tzids":[],"floating":false,"spelling":""}]}', '\xc28bfdc670482c43e2251fb104702143d20b07a55a8c354300000000000000007e402b55cddc38430000000000000000000014a4b7587942000000000000f03f6c43596fb9992343e672603a3de02443'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 0, '{"basis":"2 windows-1252","lastSeries":2,"archivedUntil":null,"pages":1,"shapes":[{"kind":"single","hasUid":true,"tzids":[],"floating":true,"spelling":""},{"kind":"recurring","hasUid":true,"tzids":[],"floating":false,"spelling":""},{"kind":"override","hasUid":true,"tzids":[],"floating":false,"spelling":"date"}]}', '\xe835f2ee34cc3a43b036c6f7a9a71343699fc869998435430000000000000000244f29198f521e430000000000000000000064dcd15b7942000000000000f03f6631052413e32443d228ba6018c029430e41443b34313c437a7c10d23d6538433a9640f914133d430000000000000000080781c293453843000000000000f03f000000000000000000000000000000404ad49726b5822c4320ef90680da51d435ccb835d23ec2f437a7c10d23d6538438074ec16d37e074300000000000000002c290026db1d15430000000000000040000000000000000000000000000000400cddbfb66e8d184390e54f99b7fbf042'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 0, '{"basis":"2 undefined","lastSeries":15,"archivedUntil":1738764000000,"pages":1,"shapes":[{"kind":"recurring","hasUid":true,"tzids":["Europe/Berlin"],"floating":false,"spelling":""},{"kind":"override","hasUid":true,"tzids":["Europe/Berlin"],"floating":false,"spelling":"Europe/Berlin"},{"kind":"recurring","hasUid":true,"tzids":["Plant Time"],"floating":false,"spelling":""},{"kind":"override","hasUid":true,"tzids":["Plant Time"],"floating":false,"spelling":"Plant Time"},{"kind":"single","hasUid":true,"tzids":[],"floating":false,"spelling":""},{"kind":"single","hasUid":true,"tzids":[],"floating":true,"spelling":""},{"kind":"single","hasUid":false,"tzids":[],"floating":false,"spelling":""},{"kind":"single","hasUid":true,"tzids":["Undefined Zone"],"floating":false,"spelling":""}]}', '\x70c55c0474760f43eefc99236d892e438140bfa0744032430000000000000000b3d9fb0bd213384300000000000000000000000000000000000000000000084036ccacc0bfda2a43805c530a740cc742386b20869fb42043eefc99236d892e432882afb3d8d92843000000000000004044c7d15a06662143000000000000f03f00000000000000000000000000000840806e84204486e442d0b8aec500820e4320e4db41463f114384eb535c0855294352f7c8ee113a254300000000000000009a0a279e36db29430000000000000040000000000000000000000000000010405cc2064dd7e12c4360a4d99f2226f7428caa95fc25112f4384eb535c08552943408f60cb78a31d430000000000000000a4867666a1f23d43000000000000084000000000000000000000000000001040e6c968a1492825434034dcf1223b2d4335a1f681f3ad38433171c65dee5e34431cef18c959ee2243000000000000004014e8d4404ff83b4300000000000010400000544e1b567942000000000000144080e9d8e42e7ccc4220fe50e3e743ed42e9af3f9c4f573043805d04a1cb720d4300847d420cd4be420000000000000000cb27e3b8dee0324300000000000010400000b203175679420000000000001840307a6854e0912643c05ecc7f07ad0743cae583a94da72c43080b773c9535084351e3d0c0921e3a43000000000000000001a66e1dff053b43000000000000104000007018bc5679420000000000001c40d4a53ab5a1ae21438e05a3554e7f2f436016ec3f45dfe94270c748ba93073c43d816e005a1272f4300000000000000003ee95d527af8394300000000000010400000307e0e57794200000000000020408a1d748bfdb3254336040e78a7d32a43afea6693d05d3243389b86fc8c1d1e43b22be2f09cf42443000000000000000068ae45133aeb3b430000000000001040000000d0cc58794200000000000022406e875d95baf92343748e53c270be1f4370aeb66b3bf41343b036c6f7a9a713434e613707b5d0284300000000000000007ed14672efbe32430000000000001440000088d74b5979420000000000002440c447b8559d4c144304a75ac19d242c4328ccf19e89e80943c0c02aeb38c1d842d0aab52ad140f14200000000000000008d6b47ddc3ed3743000000000000104000004001c459794200000000000026402683e44a979d2f4364089e9d60c91f43d6c98e3c299a254358f9b3784d4a2d437f55d3810e6b3c4300000000000000005ed9e96f123537430000000000001840000044d98c5a79420000000000002840d2006df475a62743c2c2e52f4c5928431ce286de61731a43fd6c502d7fbd3d43f7e4befec9b63e4300000000000000008dcdf21cb4863e430000000000001c400000a8466d5d79420000000000002e40c8f7454e29810f435057ce4b903e134300000000000000008a2428ae58cd38437ab1c9c98aa327430000000000000000ea8a8eeb0ec73b4300000000000010400000f0d6d05d79420000000000002c4026c512f28c9e2743a02bfe0de4842743');

INSERT INTO public.pruned_history (calendar_id, user_id, version, "position") VALUES
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', '038f58d0-274d-4de8-81a9-bf467c638a91', 2, 2);

INSERT INTO public.published_feeds (id, "position", user_id, secret_hash, name, calendar_ids, details, q, past_days, future_days, created_at) OVERRIDING SYSTEM VALUE VALUES
	('6d255d26-2f3b-4a17-a167-9446ad0c6e7b', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'anmHQBW3sLJb_NQeQRHj0mwEam2i9Tr7VntvowIhEoU', 'Availability', '{c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2,ec2eda6e-c320-48a8-b954-c69bd0ddebff}', false, NULL, 3660, 400, '2027-01-06 06:47:16.835539+00'),
	('dc50a279-525e-400e-89a7-e4821278a6dd', 2, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '6i3iGjWYlt05HSJe2mO9tJQoQl_01WoeeQWC5-_9wCE', 'Details', '{c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2}', true, NULL, 3660, 30, '2027-01-06 06:47:16.847827+00'),
	('60fa964e-4392-486d-9e7d-62ee10d04f2f', 3, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'nDXDDspwteOR_zM11Wr6heC_Ug0ZQIOccR-ShnEJ52w', 'Search', '{c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2}', true, 'inspection', 3660, 400, '2027-01-06 06:47:16.863717+00');

INSERT INTO public.secret_keys (id, chosen_at) VALUES
	('aa65d6c7', '2027-01-06 06:47:18.011369+00');

INSERT INTO public.sessions (hash, token_id, kind, expires_at) VALUES
	('QE9aBAwxdkV84fygA956fs7xUGWPFj4ebDYyJ48wp2o', '77c97754-99f4-49c1-b388-ebc349ece9c3', 'cookie', '2027-02-05 06:47:14.036+00'),
	('CcOtPcCSNkXkC0cLgbkkCzTscbrdTxE-VuJUJU0FN7o', '77c97754-99f4-49c1-b388-ebc349ece9c3', 'code', '2027-01-06 07:02:14.048+00');

INSERT INTO public.timesheet_adjustments (user_id, key_digest, adjusted, updated_at) VALUES
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'r-2rFYQsR2kb51CfDmOxaWdJZk2tTu6ErskjNAw1FE8', '{"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-17T08:00:00Z","start":"2025-03-17T08:00:00Z","summary":"Acme standup"},"adjustment":{"title":"Extended standup","minutes":35}}', '2027-01-06 06:47:16.119688+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'AEIiIRy-iaNtOvVcO3dCBIgDQX3gsCuD8wyxXC6LEo8', '{"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":null,"recurrenceId":null,"start":"2025-03-18T10:00:00Z","summary":"Event without a UID"},"adjustment":{"client":"Globex","project":null,"billable":false}}', '2027-01-06 06:47:16.127804+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'xKPcZIg_Wg9u2vsBuQ8ybCCCT3wWiyjGQn4wGuznYEw', '{"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"declined","recurrenceId":null,"start":"2025-03-06T13:00:00Z","summary":"Acme sales call"},"adjustment":{"excluded":false}}', '2027-01-06 06:47:16.135828+00'),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'ObkjNP1y32eSMG5KD6X4zOu4KQ1EdTSyNTvaA0KGupo', '{"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"private","recurrenceId":null,"start":"2025-03-14T22:00:00Z","summary":"Appointment"},"adjustment":{"excluded":true}}', '2027-01-06 06:47:16.143175+00');

INSERT INTO public.timesheet_entries (id, user_id, date, entry) VALUES
	('1cb6a2f0-0c95-41a8-b3ab-3e14041a0e97', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '2025-03-03', '{"date":"2025-03-03","minutes":50,"title":"Travel, \"on site\"","client":"Acme","project":"Platform","billable":true}'),
	('8bf92133-4fb3-4bac-bb49-b5294872e4b9', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '2025-03-20', '{"date":"2025-03-20","minutes":20,"title":null,"client":"Globex","project":null,"billable":false}');

INSERT INTO public.timesheet_locks (id, "position", user_id, client_key, days, lock, lines) OVERRIDING SYSTEM VALUE VALUES
	('9d38ca18-0acd-4a29-a125-e6a8e3b2acc5', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'acme', '[2025-03-01,2025-04-01)', '{"id":"9d38ca18-0acd-4a29-a125-e6a8e3b2acc5","client":"Acme","from":"2025-03-01","to":"2025-04-01","timeZone":"Europe/Berlin","note":"Invoice 2025-03","total":{"client":"Acme","minutes":1325,"billedMinutes":1350,"amount":"2352.51","currency":"EUR","unratedMinutes":0,"projects":[{"project":"Platform","minutes":1275,"billedMinutes":1350,"amount":"2352.51"},{"project":"Support","minutes":50,"billedMinutes":0,"amount":"0.00"}]},"lockedAt":"2027-01-06T06:47:16.183Z"}', '[{"entry":{"id":"2025-03-03/1cb6a2f0-0c95-41a8-b3ab-3e14041a0e97","date":"2025-03-03","start":null,"end":null,"title":"Travel, \"on site\"","client":"Acme","project":"Platform","billable":true,"minutes":50,"overlapMinutes":0,"billedMinutes":60,"rate":"100","amount":"100.00","currency":"EUR","flags":["manual"],"occurrence":null,"adjustment":null,"manualEntryId":"1cb6a2f0-0c95-41a8-b3ab-3e14041a0e97"},"spans":[]},{"entry":{"id":"2025-03-04/2025-03-04T13:30:00Z/overlap","date":"2025-03-04","start":"2025-03-04T13:30:00Z","end":"2025-03-04T13:55:00Z","title":"Acme incident","client":"Acme","project":"Platform","billable":true,"minutes":25,"overlapMinutes":0,"billedMinutes":30,"rate":"100","amount":"50.00","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"overlap","recurrenceId":null,"start":"2025-03-04T13:30:00Z","summary":"Acme incident"},"adjustment":null,"manualEntryId":null},"spans":[[1741095000,1741096500]]},{"entry":{"id":"2025-03-06/2025-03-06T13:00:00Z/declined","date":"2025-03-06","start":"2025-03-06T13:00:00Z","end":"2025-03-06T14:00:00Z","title":"Acme sales call","client":"Acme","project":"Platform","billable":true,"minutes":60,"overlapMinutes":0,"billedMinutes":60,"rate":"100","amount":"100.00","currency":"EUR","flags":["adjusted"],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"declined","recurrenceId":null,"start":"2025-03-06T13:00:00Z","summary":"Acme sales call"},"adjustment":{"excluded":false},"manualEntryId":null},"spans":[[1741266000,1741269600]]},{"entry":{"id":"2025-03-10/2025-03-10/workshop","date":"2025-03-10","start":null,"end":null,"title":"Acme workshop","client":"Acme","project":"Platform","billable":true,"minutes":450,"overlapMinutes":0,"billedMinutes":450,"rate":"100","amount":"750.00","currency":"EUR","flags":["all_day"],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"workshop","recurrenceId":null,"start":"2025-03-10","summary":"Acme workshop"},"adjustment":null,"manualEntryId":null},"spans":[]},{"entry":{"id":"2025-03-11/2025-03-10/workshop","date":"2025-03-11","start":null,"end":null,"title":"Acme workshop","client":"Acme","project":"Platform","billable":true,"minutes":450,"overlapMinutes":0,"billedMinutes":450,"rate":"100","amount":"750.00","currency":"EUR","flags":["all_day"],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"workshop","recurrenceId":null,"start":"2025-03-10","summary":"Acme workshop"},"adjustment":null,"manualEntryId":null},"spans":[]},{"entry":{"id":"2025-03-12/2025-03-12T17:00:00Z/support","date":"2025-03-12","start":"2025-03-12T17:00:00Z","end":"2025-03-12T17:50:00Z","title":"Support duty","client":"Acme","project":"Support","billable":false,"minutes":50,"overlapMinutes":0,"billedMinutes":0,"rate":null,"amount":null,"currency":"EUR","flags":[],"occurrence":{"calendarId":"ec2eda6e-c320-48a8-b954-c69bd0ddebff","uid":"support","recurrenceId":null,"start":"2025-03-12T17:00:00Z","summary":"Support duty"},"adjustment":null,"manualEntryId":null},"spans":[[1741798800,1741801800]]},{"entry":{"id":"2025-03-17/2025-03-17T08:00:00Z/standup","date":"2025-03-17","start":"2025-03-17T08:00:00Z","end":"2025-03-17T08:35:00Z","title":"Extended standup","client":"Acme","project":"Platform","billable":true,"minutes":35,"overlapMinutes":0,"billedMinutes":45,"rate":"120.50","amount":"90.38","currency":"EUR","flags":["adjusted"],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-17T08:00:00Z","start":"2025-03-17T08:00:00Z","summary":"Acme standup"},"adjustment":{"title":"Extended standup","minutes":35},"manualEntryId":null},"spans":[[1742198400,1742200500]]},{"entry":{"id":"2025-03-20/2025-03-20T08:00:00Z/standup","date":"2025-03-20","start":"2025-03-20T08:00:00Z","end":"2025-03-20T08:20:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":20,"overlapMinutes":0,"billedMinutes":30,"rate":"120.50","amount":"60.25","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-20T08:00:00Z","start":"2025-03-20T08:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1742457600,1742458800]]},{"entry":{"id":"2025-03-22/2025-03-22T10:00:00Z/standup","date":"2025-03-22","start":"2025-03-22T10:00:00Z","end":"2025-03-22T10:20:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":20,"overlapMinutes":0,"billedMinutes":30,"rate":"120.50","amount":"60.25","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-22T10:00:00Z","start":"2025-03-22T10:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1742637600,1742638800]]},{"entry":{"id":"2025-03-23/2025-03-23T10:00:00Z/standup","date":"2025-03-23","start":"2025-03-23T10:00:00Z","end":"2025-03-23T10:45:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":45,"overlapMinutes":0,"billedMinutes":45,"rate":"120.50","amount":"90.38","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-23T10:00:00Z","start":"2025-03-23T10:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1742724000,1742726700]]},{"entry":{"id":"2025-03-24/2025-03-24T08:00:00Z/standup","date":"2025-03-24","start":"2025-03-24T08:00:00Z","end":"2025-03-24T08:20:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":20,"overlapMinutes":0,"billedMinutes":30,"rate":"120.50","amount":"60.25","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-24T08:00:00Z","start":"2025-03-24T08:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1742803200,1742804400]]},{"entry":{"id":"2025-03-27/2025-03-27T08:00:00Z/standup","date":"2025-03-27","start":"2025-03-27T08:00:00Z","end":"2025-03-27T08:20:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":20,"overlapMinutes":0,"billedMinutes":30,"rate":"120.50","amount":"60.25","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-27T08:00:00Z","start":"2025-03-27T08:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1743062400,1743063600]]},{"entry":{"id":"2025-03-27/2025-03-27T13:00:00Z/deleted","date":"2025-03-27","start":"2025-03-27T13:00:00Z","end":"2025-03-27T14:00:00Z","title":"Acme retro","client":"Acme","project":"Platform","billable":true,"minutes":60,"overlapMinutes":0,"billedMinutes":60,"rate":"120.50","amount":"120.50","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"deleted","recurrenceId":null,"start":"2025-03-27T13:00:00Z","summary":"Acme retro"},"adjustment":null,"manualEntryId":null},"spans":[[1743080400,1743084000]]},{"entry":{"id":"2025-03-31/2025-03-31T07:00:00Z/standup","date":"2025-03-31","start":"2025-03-31T07:00:00Z","end":"2025-03-31T07:20:00Z","title":"Acme standup","client":"Acme","project":"Platform","billable":true,"minutes":20,"overlapMinutes":0,"billedMinutes":30,"rate":"120.50","amount":"60.25","currency":"EUR","flags":[],"occurrence":{"calendarId":"c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2","uid":"standup","recurrenceId":"2025-03-31T07:00:00Z","start":"2025-03-31T07:00:00Z","summary":"Acme standup"},"adjustment":null,"manualEntryId":null},"spans":[[1743404400,1743405600]]}]');

INSERT INTO public.timesheet_settings (user_id, settings) VALUES
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '{"author":"Example Consulting","timeZone":"Europe/Berlin","me":["consulting@example.com"],"allDayHours":7.5,"rules":[{"match":{"title":"lunch"},"excluded":true},{"match":{"title":"acme"},"client":"Acme","project":"Platform"},{"match":{"attendeeDomain":"globex.example.com"},"client":"Globex","project":"Design"},{"match":{"category":"Field"},"client":"Globex","project":"Plant"},{"match":{"calendar":"Support"},"client":"Acme","project":"Support","billable":false}],"clients":[{"name":"Acme","currency":"EUR","rates":[{"hourly":"100"},{"from":"2025-03-15","hourly":"120.50"}],"rounding":{"minutes":15,"mode":"up","per":"entry"}},{"name":"Globex","currency":"JPY","rates":[{"hourly":"15000"},{"from":"2025-03-25"}],"rounding":{"minutes":30,"mode":"nearest","per":"day"}}]}');

INSERT INTO public.tokens (id, user_id, name, scope, hash, from_settings, created_at, "position") OVERRIDING SYSTEM VALUE VALUES
	('29cc5a68-620f-46e2-9941-8bdb9a67b6d9', '038f58d0-274d-4de8-81a9-bf467c638a91', 'CALBUS_ADMIN_TOKEN', 'full', '_gPuivMGV0pAOiW9alx8UCUJThKTo3IgZFGGlTuX7Hk', true, '2027-01-06 06:47:13.07696+00', 1),
	('77c97754-99f4-49c1-b388-ebc349ece9c3', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'first token', 'full', 'FRGHpxkDlQZeGZN7eNTD3JJdr_1cx2UJ2mMKloz8NzU', false, '2027-01-06 06:47:13.607082+00', 2),
	('ce7a82cc-9536-4544-8124-404decc6dd9e', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'read token', 'read', 'mlMemzNwdkm36LjxqLQy6qP8DVmtavke3exckFm3JU8', false, '2027-01-06 06:47:13.780799+00', 3),
	('2dcdb3b4-2f94-428d-9631-1012b16a52df', '038f58d0-274d-4de8-81a9-bf467c638a91', 'metrics token', 'metrics', 'zsjMAnUcwkLeUfdU5te24GqlLlI7e7AO_sh473jhYRQ', false, '2027-01-06 06:47:13.844611+00', 4);

INSERT INTO public.upload_chunks (upload_id, number, user_id, calendar_id, charset, bytes, created_at) VALUES
	('26f9a2fe-9243-4ac3-9f70-5c5fb31e3b3d', 0, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 'windows-1252', '\x424547494e3a5643414c454e4441520d0a56455253494f4e3a322e300d0a50524f4449443a2d2f2f6578616d706c652e636f6d2f2f466978747572652f2f454e0d0a424547494e3a564556454e540d0a44545354414d503a3230323530313031543030303030305a0d0a5549443a666c6f6174696e670d0a53554d4d4152593a436166e920706c616e6e696e670d0a445453544152543a3230323530333231543038303030300d0a4454454e443a3230323530333231543039313030300d0a454e443a564556454e540d0a424547494e3a564556454e540d0a44545354414d503a3230323530313031543030303030305a0d0a5549443a636c6f73696e670d0a53554d4d4152593a4d6f6e74686c7920636c6f73696e670d0a445453544152543b56414c55453d444154453a32303235303133310d0a5252554c453a465245513d4d4f4e54484c593b42594d4f4e54484441593d2d310d0a455852554c453a465245513d594541524c593b42594d4f4e54483d343b42594d4f4e54484441593d33300d0a4558444154453b56414c55453d444154453a32303235303232380d0a454e443a564556454e540d0a424547494e3a564556454e540d0a44545354414d503a3230323530313031543030303030305a0d0a5549443a636c6f73696e670d0a524543555252454e43452d49443b56414c55453d444154453a32303235303333310d0a53554d4d4152593a517561727465726c7920636c6f73696e670d0a445453544152543b56414c55453d444154453a32303235303332390d0a454e443a564556454e540d0a454e443a5643414c454e4441520d0a', '2027-01-06 06:47:15.783898+00'),
	('65e33aec-7407-4260-a9a7-0330f8492f45', 0, '038f58d0-274d-4de8-81a9-bf467c638a91', 'c95abcb7-ee44-42ad-a73c-6eafbffe3552', NULL, '\x424547494e3a5643414c454e4441520d0a56455253494f4e3a322e300d0a50524f4449443a2d2f2f6578616d706c652e636f6d2f2f466978747572652f2f454e0d0a424547494e3a564556454e540d0a44545354414d503a3230323530313031543030303030305a0d0a5549443a696d706f72740d0a53554d4d4152593a496d706f72746564206576656e740d0a445453544152543a3230323530333132543137303030305a0d0a4455524154494f4e3a505435304d0d0a454e443a564556454e540d0a454e443a5643414c454e4441520d0a', '2027-01-06 06:47:17.089465+00');

INSERT INTO public.users (id, name, admin, change_counter, created_at, "position") OVERRIDING SYSTEM VALUE VALUES
	('038f58d0-274d-4de8-81a9-bf467c638a91', 'admin', true, 4, '2027-01-06 06:47:13.07696+00', 1),
	('d559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'consulting', false, 9, '2027-01-06 06:47:13.607082+00', 2);

INSERT INTO public.versions (calendar_id, version, user_id, "position", created_at, change_count, changes, zones) VALUES
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 3, '038f58d0-274d-4de8-81a9-bf467c638a91', 3, '2027-01-06 06:47:14.577+00', 1, '\x0100000001', '{"definitions":[],"feedZone":null,"setting":null}'),
	('e4b7713b-81ac-4075-b8b5-7037edb71a52', 2, '038f58d0-274d-4de8-81a9-bf467c638a91', 2, '2027-01-04 06:47:14.5+00', 0, '\x', '{"definitions":[],"feedZone":null,"setting":null}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 1, '2027-01-06 06:47:15.417+00', 15, '\x0100000000020000000003000000000400000000050000000006000000000700000000080000000009000000000a000000000b000000000c000000000d000000000e000000000f00000000', '{"definitions":[{"tzid":"Plant Time","observances":[{"start":26272800000,"before":15300000,"after":11700000,"rules":["FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"],"dates":[]},{"start":6314400000,"before":11700000,"after":15300000,"rules":["FREQ=YEARLY;BYDAY=3SU;BYMONTH=3"],"dates":[-25135200000]}]}],"feedZone":"Europe/Berlin","setting":null}'),
	('ec2eda6e-c320-48a8-b954-c69bd0ddebff', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 2, '2027-01-06 06:47:15.592+00', 1, '\x0100000000', '{"definitions":[],"feedZone":null,"setting":null}'),
	('93689f4d-8669-428c-85e9-168bf4c1f827', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 3, '2027-01-06 06:47:15.68+00', 1, '\x0100000000', '{"definitions":[],"feedZone":null,"setting":null}'),
	('df6b0795-50e8-4fc1-b0a2-055d1fac0f37', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 4, '2027-01-06 06:47:15.805+00', 2, '\x01000000000200000000', '{"definitions":[],"feedZone":null,"setting":"America/New_York"}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 2, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 5, '2027-01-06 06:47:16.224+00', 4, '\x0300000001040000000105000000010d00000002', '{"definitions":[{"tzid":"Plant Time","observances":[{"start":26272800000,"before":15300000,"after":11700000,"rules":["FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"],"dates":[]},{"start":6314400000,"before":11700000,"after":15300000,"rules":["FREQ=YEARLY;BYDAY=3SU;BYMONTH=3"],"dates":[-25135200000]}]}],"feedZone":"Europe/Berlin","setting":null}'),
	('c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 3, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 6, '2027-01-06 06:47:16.301+00', 3, '\x040000000101000000030200000003', '{"definitions":[{"tzid":"Plant Time","observances":[{"start":26272800000,"before":17100000,"after":11700000,"rules":["FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"],"dates":[]},{"start":6314400000,"before":11700000,"after":17100000,"rules":["FREQ=YEARLY;BYDAY=3SU;BYMONTH=3"],"dates":[-25135200000]}]}],"feedZone":"Europe/Berlin","setting":null}');

INSERT INTO public.webhook_calendars (webhook_id, calendar_id, user_id) VALUES
	('7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69'),
	('7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', '93689f4d-8669-428c-85e9-168bf4c1f827', 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69');

INSERT INTO public.webhook_deliveries (id, "position", user_id, webhook_id, calendar_id, type, happened_at, change_position, version, change_offset, change_count, change_total, calendar_error, traceparent, state, due_at, lease, failures, attempt_count, attempts, created_at, state_since) OVERRIDING SYSTEM VALUE VALUES
	('bf33e38e-ad4a-4d21-bb73-5e8867565e6d', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', NULL, 'webhook.test', '2027-01-06 06:47:15.89357+00', 0, NULL, 0, 0, 0, NULL, NULL, 'failed', NULL, NULL, 1, 1, '[{"at":"2027-01-06T06:47:15.933Z","durationMs":56,"status":500,"error":{"code":"http_status","message":"The endpoint answered 500 Internal Server Error."}}]', '2027-01-06 06:47:15.89357+00', '2027-01-06 06:47:15.990038+00'),
	('25079e19-0f5a-4aad-bdf2-97bb3a08d944', 2, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'calendar.changed', '2027-01-06 06:47:16.224+00', 5, 2, 0, 4, 4, NULL, NULL, 'pending', '2027-01-06 06:47:16.257576+00', NULL, 0, 0, '[]', '2027-01-06 06:47:16.257576+00', '2027-01-06 06:47:16.257576+00'),
	('bb57b24b-25c0-4a41-8586-8c8797b673af', 4, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'calendar.changed', '2027-01-06 06:47:16.301+00', 6, 3, 0, 3, 3, NULL, NULL, 'pending', NULL, NULL, 0, 0, '[]', '2027-01-06 06:47:16.387741+00', '2027-01-06 06:47:16.387741+00'),
	('ec2f496f-21c1-41f8-b40f-0cbe72ebb1fe', 3, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'calendar.changed', '2027-01-06 06:47:16.224+00', 5, 2, 0, 4, 4, NULL, NULL, 'delivered', NULL, NULL, 0, 1, '[{"at":"2027-01-06T06:47:16.297Z","durationMs":136,"status":204,"error":null}]', '2027-01-06 06:47:16.257576+00', '2027-01-06 06:47:16.43439+00'),
	('2eb5caf3-07aa-4343-a479-66bd4cf76dc9', 9, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.recovered', '2027-01-06 06:47:16.458559+00', 8, NULL, 0, 0, 0, NULL, NULL, 'pending', NULL, NULL, 0, 0, '[]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.48784+00'),
	('8b78c530-f11d-4601-bef8-15e81fa04092', 11, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.failing', '2027-01-06 06:47:16.502274+00', 9, NULL, 0, 0, 0, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', NULL, 'pending', NULL, NULL, 0, 0, '[]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.48784+00'),
	('37f7eb6f-ef06-4435-b6ab-0cb34e4fb97a', 6, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.failing', '2027-01-06 06:47:16.407262+00', 7, NULL, 0, 0, 0, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', NULL, 'pending', '2027-01-06 06:47:16.48784+00', NULL, 0, 0, '[]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.48784+00'),
	('a0c6748f-4879-4545-b3e6-e539fa2ee769', 5, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', 'c2b1df75-2fa2-4cee-99dc-3f4d6b5167e2', 'calendar.changed', '2027-01-06 06:47:16.301+00', 6, 3, 0, 3, 3, NULL, NULL, 'delivered', NULL, NULL, 0, 1, '[{"at":"2027-01-06T06:47:16.517Z","durationMs":76,"status":204,"error":null}]', '2027-01-06 06:47:16.387741+00', '2027-01-06 06:47:16.625512+00'),
	('6f9268d3-51fb-4c26-b24a-fcab02a680a1', 7, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.failing', '2027-01-06 06:47:16.407262+00', 7, NULL, 0, 0, 0, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', NULL, 'delivered', NULL, NULL, 0, 1, '[{"at":"2027-01-06T06:47:16.609Z","durationMs":30,"status":204,"error":null}]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.669305+00'),
	('bfb8849a-a456-4134-a598-14a4650e520e', 10, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', '5cb04402-884e-4647-9851-3fa8562f37d8', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.recovered', '2027-01-06 06:47:16.458559+00', 8, NULL, 0, 0, 0, NULL, NULL, 'pending', '2027-01-06 06:47:17.641464+00', NULL, 1, 1, '[{"at":"2027-01-06T06:47:16.609Z","durationMs":47,"status":503,"error":{"code":"http_status","message":"The endpoint answered 503 Service Unavailable."}}]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.48784+00'),
	('2facbdfa-3096-456b-bcbf-a21f3870e935', 8, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.recovered', '2027-01-06 06:47:16.458559+00', 8, NULL, 0, 0, 0, NULL, NULL, 'delivered', NULL, NULL, 0, 1, '[{"at":"2027-01-06T06:47:16.680Z","durationMs":4,"status":204,"error":null}]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.688078+00'),
	('d7d9a4f8-1e4a-45bb-ac07-0ea1ec8125d6', 12, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'e84876b7-7786-4dba-9cfc-7f1b153e80a4', '93689f4d-8669-428c-85e9-168bf4c1f827', 'calendar.failing', '2027-01-06 06:47:16.502274+00', 9, NULL, 0, 0, 0, '{"code":"http_status","message":"127.0.0.2 answered 404 Not Found. The feed may have been unpublished, or its link reset."}', NULL, 'delivered', NULL, NULL, 0, 1, '[{"at":"2027-01-06T06:47:16.713Z","durationMs":8,"status":204,"error":null}]', '2027-01-06 06:47:16.48784+00', '2027-01-06 06:47:16.722471+00');

INSERT INTO public.webhooks (id, "position", user_id, name, sealed_url, sealed_secret, masked_url, paused, all_calendars, event_types, queued_to, due_at, rests_until, failures, last_success_at, last_error, created_at) OVERRIDING SYSTEM VALUE VALUES
	('7a9f83c3-c3d9-4259-a749-4cbe3a3cab6d', 2, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'paused', 'aa65d6c7.CkN5MFcUOk7T1UBoZz4/jqo0KiEnzmCPvfAsbax4w6iHbnexrJHS7ahswmflUpGIeAmkM97bo/m3Qdy0vtYTo+KPHEOkkAqZ9oxPZkZyY2eYAx4=', 'aa65d6c7.aS6xwA9IMZSIZ5rKiJBSCX53JTGGruPVf+1hyQAGbOeogchCqJuFy//SvbV0yIpuSxtwlnoevX1/UUnevbgpF9ELx/ES70upHvwTdM1HyAU=', 'http://127.0.0.4/…', true, false, '{calendar.changed,calendar.failing,calendar.recovered}', 9, '2027-01-06 06:47:16.48784+00', NULL, 0, NULL, NULL, '2027-01-06 06:47:15.867111+00'),
	('e84876b7-7786-4dba-9cfc-7f1b153e80a4', 1, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'active', 'aa65d6c7.1AtMHxszGl6Faq5j/qa4p94Blc0mcg/O6yKG52La4T6CUhmG9dZSuKsZxvwFfMfZznnvWixjRUS7m1brgSa2IyfHyYkJcQyPMRjrPmAZZ2uGy0M=', 'aa65d6c7.Cqhk1twK9Yh3KspoJIj17JutG5aBMxzwpWeYIvPpTfgdcUX8DhA0LecPzYXp0PTTloLBz7zorYiRv6+31ohTv/326qPndbnMkTuQ4pQoGQA=', 'http://127.0.0.4/…', false, true, '{calendar.changed,calendar.failing,calendar.recovered}', 9, NULL, NULL, 0, '2027-01-06 06:47:16.722471+00', NULL, '2027-01-06 06:47:15.855086+00'),
	('5cb04402-884e-4647-9851-3fa8562f37d8', 3, 'd559d131-1ecf-4ac3-b3e9-b0f1f1645c69', 'unavailable', 'aa65d6c7.N3spS18daBIaSEjGPF6/LV0bBrfzGFrGzUjgwA69HoO4KoSuIc8XK+YenmjnobhE1v9tVlJMyIaxGDZnmgdzE8vYBBmvam9Wo6SCC58qz+F2mUeZAwrhIg==', 'aa65d6c7.0j2LkqgaPdd4Q2QayhfjZ9TvQwuwqE6QOMgfygumXuC9z+6AfsBJQr8848xrSx89niIGRAMbxvBqbRS+xK1HDIXUiJkvhvTYr2tlCHfeApA=', 'http://127.0.0.4/…', false, true, '{calendar.recovered}', 9, '2027-01-06 07:47:16.669305+00', '2027-01-06 07:47:16.669305+00', 1, NULL, '{"code":"http_status","message":"The endpoint answered 503 Service Unavailable.","at":"2027-01-06T06:47:16.609Z"}', '2027-01-06 06:47:15.877609+00');

SELECT pg_catalog.setval('public.calendars_position_seq', 8, true);

SELECT pg_catalog.setval('public.jobs_position_seq', 17, true);

SELECT pg_catalog.setval('public.published_feeds_position_seq', 3, true);

SELECT pg_catalog.setval('public.timesheet_locks_position_seq', 1, true);

SELECT pg_catalog.setval('public.tokens_position_seq', 6, true);

SELECT pg_catalog.setval('public.users_position_seq', 2, true);

SELECT pg_catalog.setval('public.webhook_deliveries_position_seq', 12, true);

SELECT pg_catalog.setval('public.webhooks_position_seq', 3, true);

ALTER TABLE ONLY public.calendars
    ADD CONSTRAINT calendars_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.health_changes
    ADD CONSTRAINT health_changes_pkey PRIMARY KEY (user_id, "position");

ALTER TABLE ONLY public.history_settings
    ADD CONSTRAINT history_settings_pkey PRIMARY KEY (user_id);

ALTER TABLE ONLY public.host_pauses
    ADD CONSTRAINT host_pauses_pkey PRIMARY KEY (host);

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.kysely_migration_lock
    ADD CONSTRAINT kysely_migration_lock_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.kysely_migration
    ADD CONSTRAINT kysely_migration_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.manifest_pages
    ADD CONSTRAINT manifest_pages_pkey PRIMARY KEY (calendar_id, page);

ALTER TABLE ONLY public.pruned_history
    ADD CONSTRAINT pruned_history_pkey PRIMARY KEY (calendar_id);

ALTER TABLE ONLY public.published_feeds
    ADD CONSTRAINT published_feeds_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.published_feeds
    ADD CONSTRAINT published_feeds_secret_hash_key UNIQUE (secret_hash);

ALTER TABLE ONLY public.secret_keys
    ADD CONSTRAINT secret_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY public.timesheet_adjustments
    ADD CONSTRAINT timesheet_adjustments_pkey PRIMARY KEY (user_id, key_digest);

ALTER TABLE ONLY public.timesheet_entries
    ADD CONSTRAINT timesheet_entries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.timesheet_locks
    ADD CONSTRAINT timesheet_locks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.timesheet_settings
    ADD CONSTRAINT timesheet_settings_pkey PRIMARY KEY (user_id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_pkey PRIMARY KEY (upload_id, number);

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_position_key UNIQUE ("position");

ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (calendar_id, version);

ALTER TABLE ONLY public.webhook_calendars
    ADD CONSTRAINT webhook_calendars_pkey PRIMARY KEY (webhook_id, calendar_id);

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);

CREATE INDEX calendars_by_external_id ON public.calendars USING btree (user_id, external_id) WHERE (external_id IS NOT NULL);

CREATE UNIQUE INDEX calendars_by_url ON public.calendars USING btree (url_digest, account_digest);

CREATE INDEX calendars_due ON public.calendars USING btree (next_refresh_at) WHERE (next_refresh_at IS NOT NULL);

CREATE INDEX calendars_of_user ON public.calendars USING btree (user_id, "position");

CREATE INDEX events_by_day ON public.events USING btree (calendar_id, removed_in, archived, brief, first_day, last_day) WHERE (first_day IS NOT NULL);

CREATE INDEX events_of_series ON public.events USING btree (calendar_id, series, removed_in) WHERE (series IS NOT NULL);

CREATE INDEX health_changes_by_age ON public.health_changes USING btree (created_at);

CREATE INDEX health_changes_of_calendar ON public.health_changes USING btree (calendar_id);

CREATE INDEX jobs_ended ON public.jobs USING btree (ended_at) WHERE (ended_at IS NOT NULL);

CREATE INDEX jobs_of_calendar ON public.jobs USING btree (calendar_id, "position");

CREATE INDEX jobs_of_user ON public.jobs USING btree (user_id, "position");

CREATE INDEX jobs_unfinished ON public.jobs USING btree (user_id, lane, host, "position") WHERE (ended_at IS NULL);

CREATE INDEX jobs_unfinished_of_calendar ON public.jobs USING btree (calendar_id) WHERE (ended_at IS NULL);

CREATE INDEX jobs_without_result ON public.jobs USING btree (user_id, "position") WHERE ((ended_at IS NOT NULL) AND (result IS NULL));

CREATE INDEX pruned_history_of_user ON public.pruned_history USING btree (user_id, "position");

CREATE INDEX published_feeds_of_user ON public.published_feeds USING btree (user_id, "position");

CREATE INDEX sessions_by_expiry ON public.sessions USING btree (expires_at);

CREATE INDEX sessions_of_token ON public.sessions USING btree (token_id);

CREATE INDEX timesheet_entries_of_user ON public.timesheet_entries USING btree (user_id, date);

CREATE INDEX timesheet_locks_of_user ON public.timesheet_locks USING btree (user_id, "position");

CREATE UNIQUE INDEX tokens_from_settings ON public.tokens USING btree (from_settings) WHERE from_settings;

CREATE INDEX tokens_of_user ON public.tokens USING btree (user_id);

CREATE INDEX upload_chunks_of_calendar ON public.upload_chunks USING btree (calendar_id);

CREATE INDEX versions_of_calendar ON public.versions USING btree (calendar_id, "position");

CREATE INDEX versions_of_user ON public.versions USING btree (user_id, "position");

CREATE INDEX webhook_calendars_of_calendar ON public.webhook_calendars USING btree (calendar_id);

CREATE INDEX webhook_deliveries_by_age ON public.webhook_deliveries USING btree (state_since);

CREATE INDEX webhook_deliveries_due ON public.webhook_deliveries USING btree (webhook_id, due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX webhook_deliveries_in_line ON public.webhook_deliveries USING btree (webhook_id, calendar_id, due_at, change_position, change_offset) WHERE (state = 'pending'::text);

CREATE INDEX webhook_deliveries_leased ON public.webhook_deliveries USING btree (webhook_id) WHERE (lease IS NOT NULL);

CREATE INDEX webhook_deliveries_of_calendar ON public.webhook_deliveries USING btree (calendar_id);

CREATE INDEX webhook_deliveries_of_user ON public.webhook_deliveries USING btree (user_id);

CREATE INDEX webhook_deliveries_of_webhook ON public.webhook_deliveries USING btree (webhook_id, "position");

CREATE INDEX webhooks_due ON public.webhooks USING btree (due_at) WHERE ((due_at IS NOT NULL) AND (NOT paused));

CREATE INDEX webhooks_of_user ON public.webhooks USING btree (user_id, "position");

ALTER TABLE ONLY public.calendars
    ADD CONSTRAINT calendars_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);

ALTER TABLE ONLY public.health_changes
    ADD CONSTRAINT health_changes_calendar_id_fkey FOREIGN KEY (calendar_id) REFERENCES public.calendars(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.history_settings
    ADD CONSTRAINT history_settings_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_calendar_id_fkey FOREIGN KEY (calendar_id) REFERENCES public.calendars(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.published_feeds
    ADD CONSTRAINT published_feeds_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_token_id_fkey FOREIGN KEY (token_id) REFERENCES public.tokens(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.timesheet_adjustments
    ADD CONSTRAINT timesheet_adjustments_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.timesheet_entries
    ADD CONSTRAINT timesheet_entries_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.timesheet_locks
    ADD CONSTRAINT timesheet_locks_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.timesheet_settings
    ADD CONSTRAINT timesheet_settings_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_calendars
    ADD CONSTRAINT webhook_calendars_calendar_id_fkey FOREIGN KEY (calendar_id) REFERENCES public.calendars(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_calendars
    ADD CONSTRAINT webhook_calendars_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_calendars
    ADD CONSTRAINT webhook_calendars_webhook_id_fkey FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_calendar_id_fkey FOREIGN KEY (calendar_id) REFERENCES public.calendars(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_webhook_id_fkey FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
