import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table invoices (
      id uuid primary key,
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      client_id text,
      client_key text not null,
      number text,
      number_prefix text,
      sequence_number integer,
      issue_date date not null,
      overdue_at timestamptz not null,
      content json not null,
      draft json,
      appendix json,
      lock_id uuid,
      credit_note_id uuid,
      payments json not null,
      status text not null check (status in ('draft', 'issued', 'paid', 'credited')),
      is_unpaid boolean not null,
      created_at timestamptz not null,
      unique (user_id, number),
      check ((number is null) = (status = 'draft'))
    );
    create index invoices_of_user on invoices (user_id, position);

    create table invoice_files (
      invoice_id uuid not null references invoices on delete cascade,
      format text not null check (format in ('pdf', 'cii', 'ubl')),
      bytes bytea not null,
      primary key (invoice_id, format)
    );

    create table invoice_logos (
      user_id uuid primary key references users on delete cascade,
      content_type text not null,
      bytes bytea not null
    );
  `.execute(db);
}
