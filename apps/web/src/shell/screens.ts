import { Activity, CalendarDays, FileText, Handshake, Layers, ReceiptText, Settings } from 'lucide-react';

export const SCREENS = [
  {
    path: '/app/calendars',
    label: 'Calendars',
    Icon: Layers,
    loadScreen: () => import('../calendars/calendars-screen.tsx'),
  },
  {
    path: '/app/schedule',
    label: 'Schedule',
    Icon: CalendarDays,
    loadScreen: () => import('../schedule/schedule-screen.tsx'),
  },
  {
    path: '/app/timesheet',
    label: 'Timesheet',
    Icon: ReceiptText,
    loadScreen: () => import('../timesheet/timesheet-screen.tsx'),
  },
  {
    path: '/app/invoices',
    label: 'Invoices',
    Icon: FileText,
    loadScreen: () => import('../invoices/invoices-screen.tsx'),
  },
  {
    path: '/app/billing',
    label: 'Clients and rules',
    Icon: Handshake,
    loadScreen: () => import('../billing/billing-screen.tsx'),
  },
  {
    path: '/app/operations',
    label: 'Operations',
    Icon: Activity,
    loadScreen: () => import('../operations/operations-screen.tsx'),
  },
  {
    path: '/app/settings',
    label: 'Settings',
    Icon: Settings,
    loadScreen: () => import('../settings/settings-screen.tsx'),
  },
];
